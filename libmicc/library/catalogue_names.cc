// The tables `files`, `archives` and `ignored`.
#include "libmicc/io/hash.h"
#include "libmicc/library/catalogue.h"
#include "libmicc/library/database.h"

namespace micc {
namespace {

// The columns are those that nextName() reads.
std::string selectNamesWhere(const char* condition) {
  return "SELECT path, device, inode, size, modified_ns, changed_ns, content, status, retry, cause FROM "
         "files WHERE " +
         std::string(condition);
}

std::optional<NameRow> nextName(Database::Rows& rows) {
  NameRow name;
  FileStamp& stamp = name.stamp;
  if (!rows.next(name.path, stamp.device, stamp.inode, stamp.size, stamp.modified_ns, stamp.changed_ns,
                 name.content, name.status, name.retry, name.cause))
    return std::nullopt;
  return name;
}

// Empty if the path is not a name of a content.
std::string hashOfName(const Database& database, const std::string& path) {
  return database
      .value<std::string>("SELECT hash FROM files JOIN contents ON content = id WHERE path = ?", Blob{path})
      .value_or("");
}

}  // namespace

std::optional<NameRow> Catalogue::name(const std::string& path) const {
  Database::Rows rows = database_->query(selectNamesWhere("path = ?"), Blob{path});
  return nextName(rows);
}

// The row after the last one found is tried before a search.
Catalogue::NameFinder Catalogue::nameFinder() const {
  return [this, rows = std::make_shared<std::optional<Database::Rows>>()](const std::string& path) {
    std::optional<NameRow> name = *rows ? nextName(**rows) : std::nullopt;
    if (name && name->path == path) return name;
    rows->reset();
    name = nextName(rows->emplace(database_->query(selectNamesWhere("path >= ? ORDER BY path"), Blob{path})));
    if (name && name->path == path) return name;
    rows->reset();
    return std::optional<NameRow>();
  };
}

std::vector<NameRow> Catalogue::namesOf(ContentId content) const {
  std::vector<NameRow> names;
  Database::Rows rows = database_->query(selectNamesWhere("content IS nullif(?, 0) ORDER BY +path"), content);
  while (std::optional<NameRow> name = nextName(rows)) names.push_back(std::move(*name));
  return names;
}

void Catalogue::visitNames(const std::string& path, const std::function<bool(NameRow)>& take) const {
  if (std::optional<NameRow> own = name(path); own && !take(std::move(*own))) return;
  // '0' is the byte after '/'.
  Database::Rows rows = path == "/"
                            ? database_->query(selectNamesWhere("true ORDER BY path"))
                            : database_->query(selectNamesWhere("path > ? AND path < ? ORDER BY path"),
                                               Blob{path + '/'}, Blob{path + '0'});
  while (std::optional<NameRow> below = nextName(rows)) {
    if (!take(std::move(*below))) return;
  }
}

std::optional<ContentId> Catalogue::contentOfFile(const std::string& path, const FileStamp& stamp) const {
  return database_->value<ContentId>(
      "SELECT content FROM files WHERE path = ?1 AND size = ?2 AND modified_ns = ?3 AND content IS NOT NULL"
      " UNION ALL SELECT id FROM contents JOIN files ON content = id"
      " WHERE contents.size = ?2 AND modified_ns = ?3 AND device = ?4 AND inode = ?5",
      Blob{path}, stamp.size, stamp.modified_ns, stamp.device, stamp.inode);
}

std::optional<ContentId> Catalogue::formerContent(const std::string& path, const FileStamp& stamp,
                                                  uint64_t sample) const {
  return database_->value<ContentId>(
      "SELECT id FROM contents JOIN files ON content = id"
      " WHERE contents.size = ?1 AND sample = ?2 AND contents.status != ?3 AND modified_ns = ?4"
      " AND device = ?5 AND inode = ?6"
      " UNION ALL SELECT id FROM files JOIN contents ON content = id"
      " WHERE contents.size = ?1 AND sample = ?2 AND contents.status != ?3 AND modified_ns = ?4"
      " AND path = ?7 AND (device != ?5 OR changed_ns = ?8)",
      stamp.size, sample, Status::kPartial, stamp.modified_ns, stamp.device, stamp.inode, Blob{path},
      stamp.changed_ns);
}

bool Catalogue::hasInode(ContentId content, const FileStamp& stamp) const {
  return database_
      ->query("SELECT 1 FROM files WHERE content = ? AND device = ? AND inode = ?", content, stamp.device,
              stamp.inode)
      .next();
}

void Catalogue::putName(const NameRow& name) {
  dropName(name.path);
  const FileStamp& stamp = name.stamp;
  database_->run(
      "INSERT INTO files (path, device, inode, size, modified_ns, changed_ns, content, status, retry, cause)"
      " VALUES (?, ?, ?, ?, ?, ?, nullif(?, 0), ?, ?, ?)",
      Blob{name.path}, stamp.device, stamp.inode, stamp.size, stamp.modified_ns, stamp.changed_ns,
      name.content, name.status, name.retry, name.cause);
}

void Catalogue::dropName(const std::string& path) {
  const auto content = database_->value<ContentId>("SELECT content FROM files WHERE path = ?", Blob{path});
  if (!content) return;
  lost_a_name_.push_back(*content);
  database_->run("DELETE FROM files WHERE path = ?", Blob{path});
  database_->run("DELETE FROM proven WHERE path = ?", Blob{path});
}

std::optional<ArchiveRow> Catalogue::archive(const std::string& path) const {
  ArchiveRow row;
  Database::Rows rows =
      database_->query("SELECT state, members, cause FROM archives WHERE path_hash = ?", hashBytes(path));
  return rows.next(row.state, row.members, row.cause) ? std::optional(row) : std::nullopt;
}

void Catalogue::putArchive(const std::string& path, const ArchiveRow& row) {
  database_->run("INSERT OR REPLACE INTO archives (path_hash, state, members, cause) VALUES (?, ?, ?, ?)",
                 hashBytes(path), row.state, row.members, row.cause);
}

bool Catalogue::isIgnored(ContentId first, ContentId second) const {
  return database_
      ->query(
          "SELECT 1 FROM contents a, contents b, ignored WHERE a.id = ? AND b.id = ?"
          " AND low_hash = min(a.hash, b.hash) AND high_hash = max(a.hash, b.hash)",
          first, second)
      .next();
}

std::vector<std::pair<ContentId, ContentId>> Catalogue::ignoredContents() const {
  std::vector<std::pair<ContentId, ContentId>> pairs;
  Database::Rows rows = database_->query(
      "WITH named AS MATERIALIZED (SELECT id, hash FROM contents"
      " WHERE hash IN (SELECT low_hash FROM ignored UNION SELECT high_hash FROM ignored))"
      " SELECT a.id, b.id FROM ignored JOIN named a ON a.hash = low_hash JOIN named b ON b.hash = high_hash");
  for (ContentId low = 0, high = 0; rows.next(low, high);)
    pairs.insert(pairs.end(), {{low, high}, {high, low}});
  return pairs;
}

std::vector<IgnoredPair> Catalogue::ignoredPairs() const {
  std::vector<IgnoredPair> pairs;
  Database::Rows rows = database_->query(
      "SELECT low_hash, high_hash, first_path, second_path FROM ignored ORDER BY first_path, second_path");
  for (IgnoredPair pair; rows.next(pair.low_hash, pair.high_hash, pair.first_path, pair.second_path);)
    pairs.push_back(pair);
  return pairs;
}

void Catalogue::ignore(const std::string& first, const std::string& second) {
  ignore({hashOfName(*database_, first), hashOfName(*database_, second), first, second});
}

void Catalogue::ignore(const IgnoredPair& pair) {
  database_->run(
      "INSERT OR REPLACE INTO ignored (low_hash, high_hash, first_path, second_path)"
      " VALUES (min(?1, ?2), max(?1, ?2), ?3, ?4)",
      Blob{pair.low_hash}, Blob{pair.high_hash}, Blob{pair.first_path}, Blob{pair.second_path});
}

bool Catalogue::unignore(const std::string& first, const std::string& second) {
  return database_->run(
             "DELETE FROM ignored WHERE (low_hash, high_hash) IN (VALUES (?1, ?2), (?2, ?1))"
             " OR (first_path, second_path) IN (VALUES (?3, ?4), (?4, ?3))",
             Blob{hashOfName(*database_, first)}, Blob{hashOfName(*database_, second)}, Blob{first},
             Blob{second}) > 0;
}

}  // namespace micc
