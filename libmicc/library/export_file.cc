#include "libmicc/library/export_file.h"

#include <algorithm>
#include <set>

#include "libmicc/features/feature_proto.h"
#include "libmicc/index/merge.h"
#include "libmicc/io/error.h"
#include "libmicc/io/records.h"
#include "libmicc/library/digest.h"
#include "libmicc/library/folder.h"
#include "proto/export.pb.h"

namespace micc {
namespace {

using ExportPiece = std::string* (proto::ExportRecord::*)();

// Has `write` make a file, and copies that into records.
void writeNestedFile(RecordWriter& writer, ExportPiece piece, const std::function<void(Output&)>& write) {
  constexpr size_t kPieceBytes = 1 << 20;
  const ScratchFile file;
  Output output(file.path());
  write(output);
  output.commit();
  Input input(file.path());
  proto::ExportRecord record;
  std::string& bytes = *(record.*piece)();
  for (bytes.resize(kPieceBytes); bytes.resize(input.read(bytes)), !bytes.empty();) writer.write(record);
}

proto::ExportRecord exportedVideo(const SharedVideo& video) {
  proto::ExportRecord record;
  proto::ExportedVideo& message = *record.mutable_video();
  message.set_size(video.content.size);
  message.set_sample(video.content.digest.sample);
  message.mutable_hash()->assign(asBytes(video.content.digest.hash));
  message.set_status(static_cast<int>(video.content.status));
  message.set_cause(video.content.cause);
  std::set<std::string> labels;
  for (const SharedName& name : video.names) labels.insert(name.label);
  labels.erase("");
  message.mutable_labels()->Assign(labels.begin(), labels.end());
  return record;
}

SharedVideo importedVideo(const proto::ExportedVideo& message, const RecordReader& reader) {
  if (message.hash().size() != sizeof(ContentHash) || message.status() < 0 ||
      message.status() > static_cast<int>(Status::kNoPicture))
    reader.fail("corrupt: a video's record is malformed");
  ContentRow content{
      0, 0, message.size(), {message.sample()}, static_cast<Status>(message.status()), message.cause()};
  message.hash().copy(reinterpret_cast<char*>(content.digest.hash.data()), sizeof(ContentHash));
  SharedVideo video{content, {}};
  const auto addName = [&](const std::string& name, const std::string& label) {
    video.names.push_back(
        {{name, {.size = content.size}, kNoContent, content.status, Retry::kNever, content.cause}, label});
  };
  // A name that led to a file here would be taken for that file's.
  for (const std::string& label : message.labels()) {
    const bool like_path = label.starts_with('/') || label.find('\0') != std::string::npos;
    addName(like_path || label.empty() ? hashText(content.digest.hash) : label, label);
  }
  if (video.names.empty()) addName(hashText(content.digest.hash), "");
  return video;
}

}  // namespace

std::vector<bool> SharedIndex::dropped() const {
  std::vector<bool> left_out;
  left_out.reserve(videos.size());
  for (const std::optional<SharedVideo>& video : videos) left_out.push_back(!video);
  return left_out;
}

SharedVideos sharedVideosOf(const Library& library, const std::vector<NameRow>& names) {
  const Catalogue& catalogue = library.catalogue();
  SharedVideos shared{catalogue.settings(), library.vocabulary(), {}, catalogue.ignoredPairs()};
  for (const Index& segment : library.segments())
    shared.indexes.push_back({segment, std::vector<std::optional<SharedVideo>>(segment.videoCount())});
  for (const NameRow& name : names) {
    const std::optional<VideoId> id = library.video(name.content);
    if (!id) continue;
    std::optional<SharedVideo>& video = shared.indexes[id->index].videos[id->video];
    if (!video) video = {catalogue.content(name.content).value_or(ContentRow()), {}};
    video->names.push_back({name, catalogue.label(name.content, name.path),
                            catalogue.isChosen({name.path, {}, name.stamp, name.status, {}, name.content})});
  }
  std::erase_if(shared.indexes,
                [](const SharedIndex& one) { return std::ranges::count(one.dropped(), false) == 0; });
  return shared;
}

void writeExport(const SharedVideos& shared, Output& output) {
  RecordWriter writer(output, proto::KIND_EXPORT, toProto(shared.settings.features),
                      shared.settings.vocabulary);
  if (shared.settings.vocabulary != builtInVocabulary().identity()) {
    writeNestedFile(writer, &proto::ExportRecord::mutable_vocabulary,
                    [&](Output& file) { writeVocabulary(shared.vocabulary, file); });
  }
  for (const SharedIndex& one : shared.indexes) {
    for (const std::optional<SharedVideo>& video : one.videos) {
      if (video) writer.write(exportedVideo(*video));
    }
    writeNestedFile(writer, &proto::ExportRecord::mutable_index, [&](Output& file) {
      mergeIndexes({{one.index, one.dropped()}}, file, {.without_paths = true});
    });
  }
  writer.finish();
}

SharedVideos readExport(const std::string& path) {
  RecordReader reader(path, proto::KIND_EXPORT);
  const std::optional<FeatureSettings> features = fromProto(reader.settings<proto::FeatureSettings>());
  if (!features) reader.fail("corrupt: unreadable settings");
  SharedVideos shared{{*features, reader.header().vocabulary()}, builtInVocabulary()};
  proto::ExportRecord record;
  bool more = reader.next(record);
  // Gives `open` the path of the file that the next records hold.
  const auto readNestedFile = [&](proto::ExportRecord::PartCase part,
                                  const std::function<void(const std::string&)>& open) {
    ScratchFile file;
    for (; more && record.part_case() == part; more = reader.next(record))
      file.append(record.has_index() ? record.index() : record.vocabulary());
    try {
      open(file.path());
    } catch (const FileError& error) {
      throw FileError(reader.name(), error.cause(), error.systemCode());
    }
  };
  if (more && record.has_vocabulary())
    readNestedFile(record.part_case(),
                   [&](const std::string& file) { shared.vocabulary = readVocabulary(file); });
  if (shared.vocabulary.identity() != shared.settings.vocabulary) reader.fail("made with another vocabulary");
  while (more) {
    std::vector<std::optional<SharedVideo>> videos;
    for (; more && record.has_video(); more = reader.next(record))
      videos.emplace_back(importedVideo(record.video(), reader));
    readNestedFile(proto::ExportRecord::kIndex, [&](const std::string& file) {
      const Index index = openSegmentFile(file, std::ssize(videos), shared.settings);
      index.check();
      shared.indexes.push_back({index, std::move(videos)});
    });
  }
  if (reader.nextStream()) reader.fail("holds several exports; name each by itself");
  return shared;
}

}  // namespace micc
