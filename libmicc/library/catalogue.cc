// Opening and committing, and the tables `settings`, `segments` and `contents`.
#include "libmicc/library/catalogue.h"

#include <utility>

#include "libmicc/features/feature_proto.h"
#include "libmicc/io/error.h"
#include "libmicc/library/database.h"

namespace micc {

Catalogue::Catalogue(const std::string& path) : database_(std::make_unique<Database>(path, std::nullopt)) {
  migrate(true);
  readSettings();
}

Catalogue::Catalogue(const LibraryFolder& home, const std::string& source)
    : database_(std::make_unique<Database>(source, home)) {
  migrate(false);
  readSettings();
}

Catalogue::Catalogue(const LibraryFolder& home, const IndexSettings& settings)
    : database_(std::make_unique<Database>("", home)), settings_(settings) {
  migrate(false);
  database_->run("INSERT INTO settings (features, vocabulary) VALUES (?, ?)",
                 Blob{toProto(settings.features).SerializeAsString()}, settings.vocabulary);
}

Catalogue::~Catalogue() = default;

void Catalogue::readSettings() {
  std::string bytes;
  proto::FeatureSettings message;
  const bool parsed =
      database_->query("SELECT features, vocabulary FROM settings").next(bytes, settings_.vocabulary) &&
      message.ParseFromString(bytes);
  const std::optional<FeatureSettings> features = parsed ? fromProto(message) : std::nullopt;
  if (!features) throw FileError(database_->name(), "corrupt: unreadable settings");
  settings_.features = *features;
}

void Catalogue::commit(bool afresh) {
  for (const ContentId id : std::exchange(lost_a_name_, {}))
    database_->run(
        "DELETE FROM contents WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM files WHERE content = ?1)", id);
  database_->run(
      "DELETE FROM segments WHERE NOT EXISTS (SELECT 1 FROM contents WHERE segment = segments.id)");
  database_->commit(afresh);
}

void Catalogue::check() const { database_->check(); }

std::vector<SegmentRow> Catalogue::segments() const {
  std::vector<SegmentRow> segments;
  Database::Rows rows = database_->query("SELECT id, videos, bytes FROM segments ORDER BY id");
  for (SegmentRow row; rows.next(row.id, row.videos, row.bytes);) segments.push_back(row);
  if (!knowsOfNodes()) return segments;
  for (SegmentRow& row : segments) row.copies = copiesOf(row);
  return segments;
}

int64_t Catalogue::addSegment(int64_t videos, int64_t bytes) {
  database_->run("INSERT INTO segments (videos, bytes) VALUES (?, ?)", videos, bytes);
  return database_->lastInsertedId();
}

std::optional<ContentRow> Catalogue::content(ContentId id) const {
  ContentRow row;
  std::string hash;
  if (!database_
           ->query("SELECT segment, video, size, sample, hash, status, cause FROM contents WHERE id = ?", id)
           .next(row.segment, row.video, row.size, row.digest.sample, hash, row.status, row.cause))
    return std::nullopt;
  hash.copy(reinterpret_cast<char*>(row.digest.hash.data()), sizeof row.digest.hash);
  return row;
}

std::optional<ContentId> Catalogue::contentOfVideo(int64_t segment, uint32_t video) const {
  return database_->value<ContentId>("SELECT id FROM contents WHERE segment = ? AND video = ?", segment,
                                     video);
}

std::vector<ContentId> Catalogue::contentsOf(const SegmentRow& segment) const {
  std::vector<ContentId> contents(segment.videos, kNoContent);
  Database::Rows rows = database_->query("SELECT video, id FROM contents WHERE segment = ?", segment.id);
  for (int64_t video = 0, id = 0; rows.next(video, id);) contents.at(video) = id;
  return contents;
}

int64_t Catalogue::countContents(int64_t segment) const {
  return database_->value<int64_t>("SELECT count(*) FROM contents WHERE segment = ?", segment).value_or(0);
}

bool Catalogue::hasContent(int64_t size) const {
  return database_->query("SELECT 1 FROM contents WHERE size = ?", size).next();
}

bool Catalogue::hasContent(int64_t size, uint64_t sample) const {
  return database_->query("SELECT 1 FROM contents WHERE size = ? AND sample = ?", size, sample).next();
}

std::optional<ContentId> Catalogue::findContent(int64_t size, const Digest& digest) const {
  return database_->value<ContentId>("SELECT id FROM contents WHERE size = ? AND sample = ? AND hash = ?",
                                     size, digest.sample, Blob{asBytes(digest.hash)});
}

ContentId Catalogue::addContent(const ContentRow& content) {
  database_->run(
      "INSERT INTO contents (segment, video, size, sample, hash, status, cause) VALUES (?, ?, ?, ?, ?, ?, ?)",
      content.segment, content.video, content.size, content.digest.sample, Blob{asBytes(content.digest.hash)},
      content.status, content.cause);
  return database_->lastInsertedId();
}

void Catalogue::moveContent(ContentId id, int64_t segment, uint32_t video) {
  database_->run("UPDATE contents SET segment = ?, video = ? WHERE id = ?", segment, video, id);
}

void Catalogue::moveContents(const std::vector<ContentId>& ids, int64_t segment) {
  for (uint32_t video = 0; video < ids.size(); ++video) moveContent(ids[video], segment, video);
}

}  // namespace micc
