#include "libmicc/library/sharing.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "libmicc/index/merge.h"
#include "libmicc/io/error.h"
#include "libmicc/library/compact.h"
#include "libmicc/library/digest.h"
#include "libmicc/library/export_file.h"
#include "libmicc/library/sketch.h"

namespace micc {
namespace {

SharedVideos readSharedSource(const std::string& path, const std::string& under) {
  if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) {
    const Library library(path);
    return sharedVideosOf(library, selectNames(library.catalogue(), {}));
  }
  SharedVideos shared = readExport(path);
  for (SharedIndex& one : shared.indexes) {
    for (std::optional<SharedVideo>& video : one.videos) {
      for (SharedName& name : video.value().names)
        name.name.path = std::filesystem::path(under) / name.name.path;
    }
  }
  return shared;
}

void requireMergeable(const std::string& source, const IndexSettings& found, const IndexSettings& wanted) {
  if (found.vocabulary != wanted.vocabulary) throw FileError(source, "made with another vocabulary");
  requireComparable(source, found.features, wanted.features);
  const double interval = found.features.keyframes.interval;
  if (interval != wanted.features.keyframes.interval) {
    throw FileError(source, fmt::format("made with --interval {}, but {} is needed", interval,
                                        wanted.features.keyframes.interval));
  }
}

// Two machines can have different videos at one path, and two videos can have one label.
void addSharedName(Catalogue& catalogue, SharedName shared, ContentId content, const ContentHash& hash) {
  NameRow& name = shared.name;
  std::optional<NameRow> there = catalogue.name(name.path);
  if (there && there->content != kNoContent && there->content != content) {
    const std::string wanted = std::exchange(name.path, name.path + " " + hashText(hash));
    there = catalogue.name(name.path);
    if (!there && wanted.starts_with('/'))
      report(wanted + ": the library has another video by this name, so this one is called " + name.path);
  }
  name.content = content;
  if (!there || there->content == kNoContent) catalogue.putName(name);
  if (!shared.label.empty()) catalogue.setLabel(name, shared.label);
  if (shared.chosen) catalogue.setChosen({name.path, {}, name.stamp, name.status, {}, content}, true);
}

void addSharedIndex(LibraryWriter& writer, const SharedIndex& shared) {
  Catalogue& catalogue = writer.catalogue();
  const auto knownContent = [&](const SharedVideo& video) {
    return catalogue.findContent(video.content.size, video.content.digest);
  };
  std::vector<bool> dropped;
  dropped.reserve(shared.videos.size());
  for (const std::optional<SharedVideo>& video : shared.videos)
    dropped.push_back(!video || knownContent(*video));
  ContentRow place;
  if (const int64_t count = std::ranges::count(dropped, false); count > 0) {
    const std::string draft = writer.draftPath(0);
    Output output(draft);
    mergeIndexes({{shared.index, dropped}}, output, {.settings = writer.settings()});
    output.commit();
    place.segment = writer.addSegment(draft, count);
  }
  for (size_t number = 0; number < dropped.size(); ++number) {
    const std::optional<SharedVideo>& video = shared.videos[number];
    if (!video) continue;
    ContentRow row = video->content;
    row.segment = place.segment;
    row.video = place.video;
    place.video += !dropped[number];
    const std::optional<ContentId> known = knownContent(*video);
    const ContentId content = known ? *known : catalogue.addContent(row);
    for (const SharedName& name : video->names) addSharedName(catalogue, name, content, row.digest.hash);
  }
}

}  // namespace

void exportVideos(const Library& library, const Selection& selection, bool with_labels, Output& output) {
  std::vector<NameRow> names = selectNames(library.catalogue(), selection.paths);
  std::erase_if(names, [&](const NameRow& name) {
    const Status status = asFoundOnDisk(name).status;
    if (name.content == kNoContent || !selection.admits(status)) return true;
    // What the user has since cut or blurred is still in the stored pictures.
    if (status == Status::kChanged) report(name.path + ": left out, since it has changed; index it again");
    if (status == Status::kChanged) return true;
    if (isSketch(name))
      report(name.path + ": left out, since it has had only a quick pass; index it without --quick");
    return isSketch(name);
  });
  if (names.empty()) throw std::runtime_error("no indexed video was chosen");
  SharedVideos shared = sharedVideosOf(library, names);
  for (SharedIndex& one : shared.indexes) {
    for (std::optional<SharedVideo>& video : one.videos) {
      if (video && !with_labels) video->names.clear();
    }
  }
  writeExport(shared, output);
}

void mergeIntoLibrary(const std::string& folder, const std::vector<std::string>& sources,
                      const std::string& under, IfLocked if_locked) {
  if (under.starts_with('/')) throw UsageError("--under takes a name, not an absolute path");
  std::vector<SharedVideos> all;
  for (const std::string& source : sources) {
    all.push_back(readSharedSource(source, under));
    requireMergeable(source, all.back().settings, all[0].settings);
  }
  LibraryWriter writer(folder, if_locked, [&] {
    return LibraryBasis{all[0].vocabulary, all[0].settings.features};
  });
  requireMergeable(sources[0], all[0].settings, writer.settings());
  for (const SharedVideos& shared : all) {
    for (const SharedIndex& index : shared.indexes) addSharedIndex(writer, index);
    for (const IgnoredPair& pair : shared.ignored_pairs) writer.catalogue().ignore(pair);
  }
  writer.commit();
  mergeSegments(writer, MergeEffort::kAfterRun);
}

}  // namespace micc
