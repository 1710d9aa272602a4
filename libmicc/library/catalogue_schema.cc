// The catalogue's tables, as the steps that made them.
#include <fmt/core.h>

#include <cerrno>

#include "libmicc/io/error.h"
#include "libmicc/library/catalogue.h"
#include "libmicc/library/database.h"

namespace micc {
namespace {

// Release 0.1.
constexpr const char* kToVersion1 = R"(
CREATE TABLE settings (
  features BLOB NOT NULL,  -- a FeatureSettings message
  vocabulary INTEGER NOT NULL);

CREATE TABLE segments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  videos INTEGER NOT NULL,
  bytes INTEGER NOT NULL);

CREATE TABLE contents (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  segment INTEGER NOT NULL REFERENCES segments,
  video INTEGER NOT NULL,
  size INTEGER NOT NULL,
  sample INTEGER NOT NULL,  -- hash of a few parts
  hash BLOB NOT NULL,       -- of all bytes
  status INTEGER NOT NULL CHECK (status BETWEEN 0 AND 2),
  cause TEXT NOT NULL,
  UNIQUE (segment, video));
CREATE INDEX contents_by_size ON contents (size, sample);

CREATE TABLE files (
  path BLOB PRIMARY KEY,
  device INTEGER NOT NULL,
  inode INTEGER NOT NULL,
  size INTEGER NOT NULL,
  modified_ns INTEGER NOT NULL,
  changed_ns INTEGER NOT NULL,
  content INTEGER REFERENCES contents,
  status INTEGER NOT NULL CHECK (status BETWEEN 0 AND 4),
  retry INTEGER NOT NULL,
  cause TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX files_by_content ON files (content, inode);

-- By hash, so that a pair outlasts forgetting and indexing again. The paths are only for listing.
CREATE TABLE ignored (
  low_hash BLOB NOT NULL,
  high_hash BLOB NOT NULL,
  first_path BLOB NOT NULL,
  second_path BLOB NOT NULL,
  PRIMARY KEY (low_hash, high_hash)) WITHOUT ROWID;
)";

// What micc-dups finds out. Release 0.1 made `compared` and `stretches` when it first needed them, and filled
// them with version 1 of the search. Its `losses` and `proven` cannot be trusted.
constexpr const char* kToVersion2 = R"(
CREATE TABLE IF NOT EXISTS compared (content INTEGER PRIMARY KEY, horizon INTEGER NOT NULL);
ALTER TABLE compared RENAME COLUMN horizon TO version;
DELETE FROM compared WHERE content NOT IN (SELECT id FROM contents);
UPDATE compared SET version = 1;

CREATE TABLE IF NOT EXISTS stretches (
  query INTEGER, reference INTEGER, number INTEGER,
  kind INTEGER NOT NULL CHECK (kind BETWEEN 0 AND 3),
  query_start REAL, query_end REAL, reference_start REAL, reference_end REAL,
  score REAL, likeness REAL, mirrored INTEGER, rotated INTEGER, cropped INTEGER, inset INTEGER,
  reference_width REAL, reference_height REAL,
  PRIMARY KEY (query, reference, number)) WITHOUT ROWID;
ALTER TABLE stretches ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE stretches ADD COLUMN negative INTEGER NOT NULL DEFAULT 0;
ALTER TABLE stretches ADD COLUMN reversed INTEGER NOT NULL DEFAULT 0;
DELETE FROM stretches WHERE query NOT IN (SELECT id FROM contents) OR reference NOT IN (SELECT id FROM contents);
CREATE INDEX stretches_by_reference ON stretches (reference);

DROP TABLE IF EXISTS losses;
DROP TABLE IF EXISTS losses_version;
CREATE TABLE proofs (
  own INTEGER, kept INTEGER, version INTEGER NOT NULL, record BLOB NOT NULL,
  PRIMARY KEY (own, kept)) WITHOUT ROWID;
CREATE INDEX proofs_by_kept ON proofs (kept);

-- By path, since two files can have one inode number.
DROP TABLE IF EXISTS proven;
CREATE TABLE proven (
  path BLOB PRIMARY KEY, content INTEGER NOT NULL,
  inode INTEGER NOT NULL, modified_ns INTEGER NOT NULL, changed_ns INTEGER NOT NULL) WITHOUT ROWID;

CREATE TRIGGER drop_findings AFTER DELETE ON contents BEGIN
  DELETE FROM compared WHERE content = old.id;
  DELETE FROM stretches WHERE query = old.id OR reference = old.id;
  DELETE FROM proofs WHERE own = old.id OR kept = old.id;
END;
)";

constexpr const char* kToVersion3 = R"(
ALTER TABLE stretches ADD COLUMN other_sound INTEGER NOT NULL DEFAULT 0;
ALTER TABLE stretches ADD COLUMN basis INTEGER NOT NULL DEFAULT 0 CHECK (basis BETWEEN 0 AND 2);

CREATE TABLE tried (
  query INTEGER, reference INTEGER, version INTEGER NOT NULL, PRIMARY KEY (query, reference)) WITHOUT ROWID;
CREATE INDEX tried_by_reference ON tried (reference);
-- The copies of a content may have been paired with it in place of each other.
CREATE TRIGGER drop_representative BEFORE DELETE ON contents BEGIN
  DELETE FROM compared WHERE content IN (
    SELECT reference FROM stretches WHERE query = old.id UNION SELECT query FROM stretches WHERE reference = old.id);
  DELETE FROM tried WHERE query = old.id OR reference = old.id;
END;

-- By hash, so that a group's number and a choice outlast forgetting and indexing again.
CREATE TABLE grouped (
  hash BLOB, number INTEGER, overlap INTEGER NOT NULL, PRIMARY KEY (hash, number)) WITHOUT ROWID;
CREATE TABLE chosen (
  hash BLOB, path BLOB, inode INTEGER NOT NULL, modified_ns INTEGER NOT NULL,
  PRIMARY KEY (hash, path)) WITHOUT ROWID;
CREATE TABLE announced (state INTEGER, path BLOB, PRIMARY KEY (state, path)) WITHOUT ROWID;

-- A label outlasts its name, and then goes to the other names of its content.
CREATE TABLE labels (
  content INTEGER, path_hash INTEGER, label TEXT NOT NULL, PRIMARY KEY (content, path_hash)) WITHOUT ROWID;
CREATE TRIGGER drop_labels AFTER DELETE ON contents BEGIN DELETE FROM labels WHERE content = old.id; END;

-- What a quick pass has indexed.
CREATE INDEX sketches ON contents (id) WHERE status = 0 AND cause != '';

-- It has a row once the library has been on nodes.
CREATE TABLE scattering (replicas INTEGER NOT NULL, identity TEXT NOT NULL);
CREATE TABLE scattered (segment INTEGER PRIMARY KEY, key TEXT NOT NULL);
CREATE TABLE replicas (segment INTEGER, host TEXT, PRIMARY KEY (segment, host)) WITHOUT ROWID;
CREATE TRIGGER drop_replicas AFTER DELETE ON segments BEGIN
  DELETE FROM scattered WHERE segment = old.id;
  DELETE FROM replicas WHERE segment = old.id;
END;

-- By a hash, so that the name of a forgotten archive is not kept.
CREATE TABLE archives (
  path_hash INTEGER PRIMARY KEY, state INTEGER NOT NULL, members INTEGER NOT NULL, cause TEXT NOT NULL);
)";

// A step that has been released is never changed.
constexpr std::array kMigrations = {kToVersion1, kToVersion2, kToVersion3};
// The last step that changed a table which readers use. They migrate an older catalogue in memory.
constexpr size_t kOldestReadAsItIs = 1;

}  // namespace

void Catalogue::migrate(bool only_to_read) {
  const size_t found = database_->value<size_t>("PRAGMA user_version").value_or(0);
  if (found > kMigrations.size()) {
    throw FileError(database_->name(),
                    fmt::format("has schema version {}; this MICC reads up to {}", found, kMigrations.size()),
                    ENOTSUP);
  }
  const bool as_it_is = only_to_read && found >= kOldestReadAsItIs;
  is_current_ = !as_it_is || found == kMigrations.size();
  if (as_it_is) return;
  for (size_t version = found; version < kMigrations.size(); ++version) {
    database_->script(fmt::format("{}PRAGMA user_version = {}", kMigrations[version], version + 1));
  }
}

}  // namespace micc
