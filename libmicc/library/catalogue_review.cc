// The tables of what the user has been shown and has chosen: `grouped`, `announced` and `chosen`.
#include "libmicc/library/catalogue.h"
#include "libmicc/library/database.h"

namespace micc {

std::vector<int64_t> Catalogue::groupsOf(const ContentHash& hash, bool overlaps) const {
  std::vector<int64_t> numbers;
  Database::Rows rows =
      database_->query("SELECT number FROM grouped WHERE hash = ? AND overlap = ? ORDER BY number",
                       Blob{asBytes(hash)}, overlaps);
  for (int64_t number = 0; rows.next(number);) numbers.push_back(number);
  return numbers;
}

int64_t Catalogue::lastGroup() const {
  return database_->value<int64_t>("SELECT max(number) FROM grouped").value_or(0);
}

void Catalogue::addToGroup(const ContentHash& hash, int64_t number, bool overlaps) {
  database_->run("INSERT OR IGNORE INTO grouped (hash, number, overlap) VALUES (?, ?, ?)",
                 Blob{asBytes(hash)}, number, overlaps);
}

std::map<uint64_t, std::vector<std::string>> Catalogue::announcedGroups() const {
  std::map<uint64_t, std::vector<std::string>> groups;
  Database::Rows rows = database_->query("SELECT state, path FROM announced");
  uint64_t state = 0;
  for (std::string path; rows.next(state, path);) groups[state].push_back(path);
  return groups;
}

void Catalogue::setAnnounced(uint64_t state, const std::vector<std::string>& paths) {
  database_->run("DELETE FROM announced WHERE state = ?", state);
  for (const std::string& path : paths)
    database_->run("INSERT OR IGNORE INTO announced (state, path) VALUES (?, ?)", state, Blob{path});
}

bool Catalogue::isChosen(const LibraryFile& file) const {
  return is_current_ && database_
                            ->query(
                                "SELECT 1 FROM contents JOIN chosen USING (hash)"
                                " WHERE id = ? AND (path = ? OR (inode = ? AND modified_ns = ?))",
                                file.content, Blob{file.path}, file.stamp.inode, file.stamp.modified_ns)
                            .next();
}

void Catalogue::setChosen(const LibraryFile& file, bool chosen) {
  database_->run(chosen ? "INSERT OR REPLACE INTO chosen (hash, path, inode, modified_ns)"
                          " SELECT hash, ?2, ?3, ?4 FROM contents WHERE id = ?1"
                        : "DELETE FROM chosen WHERE hash = (SELECT hash FROM contents WHERE id = ?1)"
                          " AND (path = ?2 OR (inode = ?3 AND modified_ns = ?4))",
                 file.content, Blob{file.path}, file.stamp.inode, file.stamp.modified_ns);
}

}  // namespace micc
