#include "libmicc/library/library.h"

#include <algorithm>

#include "libmicc/library/folder.h"
#include "libmicc/library/selection.h"

namespace micc {

struct Library::State {
  explicit State(const LibraryFolder& folder)
      : file(folder.catalogue()),
        catalogue(file.name(), catalogueImage(file), Database::Access::kInPlace),
        settings(readSettings(catalogue, file.name())),
        vocabulary(folder.openVocabulary(settings)) {
    for (const SegmentRow& segment : readSegments(catalogue)) {
      segment_ids.push_back(segment.id);
      segments.push_back(folder.openSegment(segment.id, segment.videos, settings));
    }
  }

  MappedFile file;
  Database catalogue;
  IndexSettings settings;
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
      // After a new commit, a merge may have removed a segment that the old one lists.
      if (stampOf(files.catalogue()) == before) throw;
    }
  }
}

Library::~Library() = default;

const Vocabulary& Library::vocabulary() const { return state_->vocabulary; }
const FeatureSettings& Library::settings() const { return state_->settings.features; }
const std::vector<Index>& Library::segments() const { return state_->segments; }
const Database& Library::catalogue() const { return state_->catalogue; }

std::optional<ContentId> Library::content(VideoId video) const {
  return catalogue().integer("SELECT id FROM contents WHERE segment = ? AND video = ?",
                             state_->segment_ids.at(video.index), video.video);
}

std::optional<VideoId> Library::video(ContentId content) const {
  Database::Rows row = catalogue().query("SELECT segment, video FROM contents WHERE id = ?", content);
  if (!row.next()) return std::nullopt;
  const std::vector<int64_t>& ids = state_->segment_ids;
  const VideoId found{static_cast<uint32_t>(std::ranges::find(ids, row.integer(0)) - ids.begin()),
                      static_cast<uint32_t>(row.integer(1))};
  if (found.index == ids.size() || found.video >= segments()[found.index].videoCount()) {
    throw FileError(state_->file.name(), "corrupt: lists a video that no segment holds");
  }
  return found;
}

std::vector<LibraryFile> Library::files(ContentId content) const {
  const auto names =
      readNames(catalogue().query("SELECT * FROM files WHERE content = ? ORDER BY path", content));
  return joinNames(names);
}

std::optional<ContentId> Library::contentAt(const std::string& path) const {
  const std::optional<FileStamp> stamp = stampOf(path);
  if (!stamp) return std::nullopt;
  Database::Rows row = catalogue().query(
      "SELECT * FROM files WHERE path = ? UNION ALL SELECT files.* FROM contents JOIN files"
      " ON content = id WHERE contents.size = ? AND device = ? AND inode = ?",
      Blob{libraryPath(path)}, stamp->size, stamp->device, stamp->inode);
  while (row.next()) {
    const NameRow name = readName(row);
    if (name.content != kNoContent && name.stamp.sameSizeAndTime(*stamp)) return name.content;
  }
  return std::nullopt;
}

bool Library::isIgnored(ContentId first, ContentId second) const {
  return catalogue()
      .query(
          "SELECT 1 FROM contents a, contents b, ignored WHERE a.id = ? AND b.id = ?"
          " AND low_hash = min(a.hash, b.hash) AND high_hash = max(a.hash, b.hash)",
          first, second)
      .next();
}

std::vector<LibraryFile> Library::references(VideoId video, const std::string& query_path) const {
  const std::optional<ContentId> reference = content(video);
  if (!reference) return {};
  const std::optional<ContentId> query = contentAt(query_path);
  if (query && isIgnored(*query, *reference)) return {};
  std::vector<LibraryFile> found = files(*reference);
  std::erase_if(found, [&](const LibraryFile& file) { return isSameFile(file, query_path); });
  return found;
}

}  // namespace micc
