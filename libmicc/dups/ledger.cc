#include "libmicc/dups/ledger.h"

namespace micc {
namespace {

constexpr std::chrono::seconds kLedgerCommitInterval{20};

constexpr const char* kLedgerTables = R"(
CREATE TABLE IF NOT EXISTS compared (content INTEGER PRIMARY KEY, horizon INTEGER NOT NULL);

CREATE TABLE IF NOT EXISTS stretches (
  query INTEGER, reference INTEGER, number INTEGER,
  kind INTEGER NOT NULL CHECK (kind BETWEEN 0 AND 3),
  query_start REAL, query_end REAL, reference_start REAL, reference_end REAL,
  score REAL, likeness REAL, mirrored INTEGER, rotated INTEGER, cropped INTEGER, inset INTEGER,
  reference_width REAL, reference_height REAL,
  PRIMARY KEY (query, reference, number)) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS losses (
  deleted INTEGER, kept INTEGER, kind INTEGER NOT NULL, time REAL NOT NULL,
  PRIMARY KEY (deleted, kept)) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS losses_version (version INTEGER NOT NULL);

CREATE TABLE IF NOT EXISTS proven (
  content INTEGER, inode INTEGER, modified_ns INTEGER NOT NULL, changed_ns INTEGER NOT NULL,
  PRIMARY KEY (content, inode)) WITHOUT ROWID;

DELETE FROM compared WHERE content NOT IN (SELECT id FROM contents);
DELETE FROM stretches WHERE query NOT IN (SELECT id FROM contents) OR reference NOT IN (SELECT id FROM contents);
DELETE FROM losses WHERE deleted NOT IN (SELECT id FROM contents) OR kept NOT IN (SELECT id FROM contents);
DELETE FROM proven WHERE NOT EXISTS
  (SELECT 1 FROM files WHERE files.content = proven.content AND files.inode = proven.inode);
)";

constexpr std::string_view kSelectStretches = R"(
SELECT * FROM stretches
WHERE NOT EXISTS (SELECT 1 FROM losses WHERE deleted = query AND kept = reference AND losses.kind = ?1)
  AND NOT EXISTS (SELECT 1 FROM losses WHERE deleted = reference AND kept = query AND losses.kind = ?1)
ORDER BY query, reference, number)";

SharedStretch readSharedStretch(const Database::Rows& row) {
  return {.own = {row.real(4), row.real(5)},
          .other = {row.real(6), row.real(7)},
          .score = row.real(8),
          .likeness = row.real(9),
          .edits = {row.integer(10) != 0, row.integer(11) != 0, row.integer(12) != 0, row.integer(13) != 0},
          .other_width = row.real(14),
          .other_height = row.real(15)};
}

}  // namespace

Ledger::Ledger(LibraryWriter& writer, int check_version) : writer_(writer), catalogue_(writer.catalogue()) {
  catalogue_.script(kLedgerTables);
  if (catalogue_.integer("SELECT version FROM losses_version") == check_version) return;
  catalogue_.script("DELETE FROM losses; DELETE FROM losses_version");
  catalogue_.run("INSERT INTO losses_version VALUES (?)", check_version);
}

bool Ledger::isSearched(ContentId content) const {
  return catalogue_.query("SELECT 1 FROM compared WHERE content = ?", content).next();
}

void Ledger::setSearched(ContentId content) {
  catalogue_.run("INSERT OR IGNORE INTO compared VALUES (?1, ?1)", content);
}

void Ledger::addPairing(ContentId query, ContentId reference, const Pairing& pairing) {
  catalogue_.run("DELETE FROM stretches WHERE query = ? AND reference = ?", query, reference);
  int number = 0;
  for (const SharedStretch& stretch : pairing.stretches) {
    const Edits& edits = stretch.edits;
    catalogue_.run("INSERT INTO stretches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", query,
                   reference, number++, pairing.kind, stretch.own.start, stretch.own.end, stretch.other.start,
                   stretch.other.end, stretch.score, stretch.likeness, edits.mirrored, edits.rotated,
                   edits.cropped, edits.inset, stretch.other_width, stretch.other_height);
  }
}

Pairings Ledger::pairings() const {
  std::map<std::pair<ContentId, ContentId>, Pairing> searched;
  for (auto row = catalogue_.query(kSelectStretches, LossKind::kOtherFootage); row.next();) {
    Pairing& pairing = searched[{row.integer(0), row.integer(1)}];
    pairing.kind = static_cast<MatchKind>(row.integer(3));
    pairing.stretches.push_back(readSharedStretch(row));
  }
  Pairings pairings;
  for (const auto& [pair, pairing] : searched) {
    const Pairing* opposite = findPairing(pairings, pair.first, pair.second);
    if (opposite && !findsMore(pairing, *opposite)) continue;
    pairings[pair.first][pair.second] = pairing;
    pairings[pair.second][pair.first] = reversed(pairing);
  }
  return pairings;
}

std::optional<Loss> Ledger::loss(ContentId deleted, ContentId kept) const {
  auto row = catalogue_.query("SELECT kind, time FROM losses WHERE deleted = ? AND kept = ?", deleted, kept);
  if (!row.next()) return std::nullopt;
  return Loss{static_cast<LossKind>(row.integer(0)), row.real(1)};
}

void Ledger::setLoss(ContentId deleted, ContentId kept, const Loss& loss) {
  catalogue_.run("INSERT OR REPLACE INTO losses VALUES (?, ?, ?, ?)", deleted, kept, loss.kind, loss.time);
}

bool Ledger::isProven(const LibraryFile& file) const {
  return catalogue_
      .query("SELECT 1 FROM proven WHERE content = ? AND inode = ? AND modified_ns = ? AND changed_ns = ?",
             file.content, file.stamp.inode, file.stamp.modified_ns, file.stamp.changed_ns)
      .next();
}

void Ledger::setProven(const LibraryFile& file) {
  catalogue_.run("INSERT OR REPLACE INTO proven VALUES (?, ?, ?, ?)", file.content, file.stamp.inode,
                 file.stamp.modified_ns, file.stamp.changed_ns);
}

void Ledger::commit() {
  writer_.commit();
  committed_ = std::chrono::steady_clock::now();
}

void Ledger::commitIfDue() {
  if (std::chrono::steady_clock::now() - committed_ >= kLedgerCommitInterval) commit();
}

}  // namespace micc
