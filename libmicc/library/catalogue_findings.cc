// The tables of what micc-dups has found out, so that it does nothing twice: `compared`, `tried`,
// `stretches`, `proofs` and `proven`.

#include "libmicc/library/catalogue.h"
#include "libmicc/library/database.h"

namespace micc {

bool Catalogue::isCompared(ContentId content, int version) const {
  return database_->value<int>("SELECT version FROM compared WHERE content = ?", content) == version;
}

void Catalogue::setCompared(ContentId content, int version) {
  database_->run("INSERT OR REPLACE INTO compared (content, version) VALUES (?, ?)", content, version);
  database_->run("DELETE FROM stretches WHERE (query = ?1 OR reference = ?1) AND version != ?2", content,
                 version);
}

std::set<ContentPair> Catalogue::tried(int version) const {
  Database::Rows rows = database_->query("SELECT query, reference FROM tried WHERE version = ?", version);
  std::set<ContentPair> pairs;
  for (ContentPair pair; rows.next(pair.first, pair.second);) pairs.insert(pair);
  return pairs;
}

void Catalogue::setTried(ContentPair pair, int version) {
  database_->run("INSERT OR REPLACE INTO tried (query, reference, version) VALUES (?, ?, ?)", pair.first,
                 pair.second, version);
}

void Catalogue::addPairings(int version, const std::vector<PairingRow>& found) {
  for (const auto& [query, reference, pairing] : found) {
    database_->run("DELETE FROM stretches WHERE query = ? AND reference = ?", query, reference);
    int number = 0;
    for (const auto& [own, other, score, likeness, edits, width, height, by] : pairing.stretches) {
      database_->run(
          "INSERT INTO stretches (version, query, reference, number, kind, query_start, query_end,"
          " reference_start, reference_end, score, likeness, mirrored, rotated, cropped, inset,"
          " negative, reversed, reference_width, reference_height, other_sound, basis)"
          " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          version, query, reference, number++, pairing.kind, own.start, own.end, other.start, other.end,
          score, likeness, edits.mirrored, edits.rotated, edits.cropped, edits.inset, edits.negative,
          edits.reversed, width, height, edits.other_sound, by);
    }
  }
}

void Catalogue::dropPairings(ContentId content) {
  // Its copies may have been paired with it in place of each other.
  database_->run(
      "DELETE FROM compared WHERE content IN (SELECT ?1 UNION SELECT reference FROM stretches WHERE query = "
      "?1"
      " UNION SELECT query FROM stretches WHERE reference = ?1)",
      content);
  database_->run("DELETE FROM stretches WHERE query = ?1 OR reference = ?1", content);
  database_->run("DELETE FROM tried WHERE query = ?1 OR reference = ?1", content);
}

std::vector<PairingRow> Catalogue::pairings(int version) const {
  Database::Rows rows = database_->query(
      "SELECT query, reference, number, kind, query_start, query_end, reference_start, reference_end, score,"
      " likeness, mirrored, rotated, cropped, inset, negative, reversed, reference_width, reference_height,"
      " other_sound, basis FROM stretches WHERE version = ? ORDER BY query, reference, number",
      version);
  std::vector<PairingRow> pairings;
  PairingRow row;
  int number = 0;
  SharedStretch stretch;
  auto& [own, other, score, likeness, edits, width, height, by] = stretch;
  while (rows.next(row.query, row.reference, number, row.pairing.kind, own.start, own.end, other.start,
                   other.end, score, likeness, edits.mirrored, edits.rotated, edits.cropped, edits.inset,
                   edits.negative, edits.reversed, width, height, edits.other_sound, by)) {
    if (number == 0 || pairings.empty()) pairings.push_back(row);
    pairings.back().pairing.stretches.push_back(stretch);
  }
  return pairings;
}

std::optional<std::string> Catalogue::proof(ContentId own, ContentId kept, int version) const {
  return database_->value<std::string>("SELECT record FROM proofs WHERE own = ? AND kept = ? AND version = ?",
                                       own, kept, version);
}

void Catalogue::setProof(ContentId own, ContentId kept, int version, std::string_view record) {
  database_->run("INSERT OR REPLACE INTO proofs (own, kept, version, record) VALUES (?, ?, ?, ?)", own, kept,
                 version, Blob{record});
}

bool Catalogue::isProven(const LibraryFile& file) const {
  if (const auto known = proven_for_now_.find(file.path); known != proven_for_now_.end())
    return known->second == std::pair(file.content, file.stamp);
  return database_
      ->query(
          "SELECT 1 FROM proven WHERE path = ? AND content = ? AND inode = ? AND modified_ns = ? AND "
          "changed_ns = ?",
          Blob{file.path}, file.content, file.stamp.inode, file.stamp.modified_ns, file.stamp.changed_ns)
      .next();
}

void Catalogue::setProven(const LibraryFile& file) {
  proven_for_now_[file.path] = {file.content, file.stamp};
  if (!stampShowsEveryWrite(file.path, file.stamp)) return;
  database_->run(
      "INSERT OR REPLACE INTO proven (path, content, inode, modified_ns, changed_ns) VALUES (?, ?, ?, ?, ?)",
      Blob{file.path}, file.content, file.stamp.inode, file.stamp.modified_ns, file.stamp.changed_ns);
}

}  // namespace micc
