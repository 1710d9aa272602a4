#include "libmicc/library/library.h"

#include <algorithm>

#include "libmicc/library/digest.h"
#include "libmicc/library/folder.h"
#include "libmicc/library/selection.h"
#include "libmicc/library/sketch.h"

namespace micc {

namespace {

// Reads the file only if its stamp leaves that in doubt.
bool hasItsBytes(const NameRow& name, const Catalogue& catalogue) {
  const std::optional<FileStamp> now = stampOf(name.path);
  if (!now || now->size != name.stamp.size) return false;
  if (*now == name.stamp) return true;
  const Digest indexed = catalogue.content(name.content).value_or(ContentRow()).digest;
  try {
    const DigestReader reader(name.path);
    return reader.sample() == indexed.sample && (isStandIn(indexed.hash) || reader.hash() == indexed.hash);
  } catch (const FileError&) {
    return false;
  }
}

}  // namespace

struct Library::State {
  explicit State(const LibraryFolder& folder)
      : name(folder.catalogue()), catalogue(name), vocabulary(folder.openVocabulary(catalogue.settings())) {
    for (const SegmentRow& segment : catalogue.segments()) {
      segment_ids.push_back(segment.id);
      segments.push_back(folder.openSegment(segment, catalogue.settings()));
    }
  }

  std::string name;
  Catalogue catalogue;
  Vocabulary vocabulary;
  std::vector<int64_t> segment_ids;
  std::vector<Index> segments;
};

Library::Library(const std::string& folder) {
  const LibraryFolder files{folder};
  files.requireExisting();
  while (!state_) {
    const std::optional<FileStamp> before = stampOf(files.catalogue());
    try {
      state_ = std::make_unique<State>(files);
    } catch (const FileError&) {
      // After a new commit, a file that the old one needs may have been removed.
      if (stampOf(files.catalogue()) == before) throw;
    }
  }
}

Library::~Library() = default;

const Vocabulary& Library::vocabulary() const { return state_->vocabulary; }
const FeatureSettings& Library::settings() const { return catalogue().settings().features; }
const std::vector<Index>& Library::segments() const { return state_->segments; }
const Catalogue& Library::catalogue() const { return state_->catalogue; }

std::optional<ContentId> Library::content(VideoId video) const {
  return catalogue().contentOfVideo(state_->segment_ids.at(video.index), video.video);
}

std::optional<VideoId> Library::video(ContentId content) const {
  const std::optional<ContentRow> row = catalogue().content(content);
  if (!row) return std::nullopt;
  const std::vector<int64_t>& ids = state_->segment_ids;
  const VideoId found{static_cast<uint32_t>(std::ranges::find(ids, row->segment) - ids.begin()), row->video};
  if (found.index == ids.size() || found.video >= segments()[found.index].videoCount()) {
    throw FileError(state_->name, "corrupt: lists a video that no segment holds");
  }
  return found;
}

std::vector<VideoId> Library::forgottenVideos() const {
  std::vector<VideoId> videos;
  for (uint32_t index = 0; const SegmentRow& row : catalogue().segments()) {
    const bool is_whole = catalogue().countContents(row.id) == row.videos;
    for (uint32_t video = 0;
         const ContentId content : is_whole ? std::vector<ContentId>() : catalogue().contentsOf(row)) {
      if (content == kNoContent) videos.push_back({index, video});
      ++video;
    }
    ++index;
  }
  return videos;
}

std::optional<ContentId> Library::contentAt(const std::string& path) const {
  const std::optional<FileStamp> stamp = stampOf(path);
  return stamp ? catalogue().contentOfFile(libraryPath(path), *stamp) : std::nullopt;
}

std::vector<LibraryFile> Library::references(VideoId video, const std::string& query_path) const {
  const std::optional<ContentId> reference = content(video);
  if (!reference) return {};
  const std::optional<ContentId> query = contentAt(query_path);
  if (query && catalogue().isIgnored(*query, *reference)) return {};
  std::vector<NameRow> names = catalogue().namesOf(*reference);
  const std::string own_path = query_path.empty() ? "" : libraryPath(query_path);
  std::erase_if(names,
                [&](const NameRow& name) { return name.path == own_path && hasItsBytes(name, catalogue()); });
  return joinNames(names);
}

std::optional<std::string> Library::presentPath(VideoId video) const {
  for (const LibraryFile& file : references(video, "")) {
    if (contentAt(file.path) == content(video)) return file.path;
  }
  return std::nullopt;
}

}  // namespace micc
