#include "libmicc/library/database.h"

#include <fmt/core.h>

namespace micc {

Database::Database(const std::string& source, std::optional<LibraryFolder> home)
    : pages_(source, std::move(home)), handle_(nullptr, sqlite3_close_v2) {
  sqlite3* handle = nullptr;
  const int opened =
      sqlite3_open_v2("catalogue", &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, vfs_.name());
  handle_.reset(handle);
  require(opened);
  // Nothing is ever rolled back: the store keeps the last commit apart.
  script(
      fmt::format("PRAGMA page_size = {}; PRAGMA journal_mode = OFF; PRAGMA locking_mode = EXCLUSIVE;"
                  " PRAGMA foreign_keys = ON; PRAGMA cell_size_check = ON; BEGIN",
                  kPageBytes));
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
}

void Database::require(int result) const {
  vfs_.rethrow();
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  if (result == SQLITE_NOMEM) throw std::bad_alloc();
  if (result == SQLITE_FULL) throw FileError(name(), "no room for its scratch files under $TMPDIR", ENOSPC);
  throw FileError(name(), sqlite3_errmsg(handle_.get()));
}

void Database::script(const std::string& sql) {
  const std::lock_guard lock(mutex_);
  require(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Database::commit(bool afresh) {
  const std::lock_guard lock(mutex_);
  script("COMMIT");
  // Deleted rows leave free pages. They are given back when they are a quarter of all.
  if (value<uint64_t>("PRAGMA freelist_count").value_or(0) * 4 > pages_.count()) script("VACUUM");
  pages_.commit(afresh);
  script("BEGIN");
}

void Database::check() {
  const std::lock_guard lock(mutex_);
  Page page;
  for (uint64_t number = 0; number < pages_.count(); ++number) pages_.read(number, page);
}

Database::Rows::Rows(const Database& database, std::string_view sql)
    : database_(&database), lock_(database.mutex_), statement_(nullptr, sqlite3_reset) {
  auto known = database.statements_.find(sql);
  if (known == database.statements_.end()) {
    sqlite3_stmt* statement = nullptr;
    database.require(sqlite3_prepare_v2(database.handle_.get(), sql.data(), sql.size(), &statement, nullptr));
    known = database.statements_.emplace(sql, statement).first;
  }
  statement_.reset(known->second);
}

bool Database::Rows::step() {
  const int result = sqlite3_step(statement_.get());
  database_->require(result);
  return result == SQLITE_ROW;
}

void Database::Rows::read(int column, int64_t& value) const {
  value = sqlite3_column_int64(statement_.get(), column);
}

void Database::Rows::read(int column, double& value) const {
  value = sqlite3_column_double(statement_.get(), column);
}

void Database::Rows::read(int column, std::string& bytes) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  bytes.assign(data ? data : "", sqlite3_column_bytes(statement_.get(), column));
}

void Database::Rows::bind(int place, int64_t value) {
  database_->require(sqlite3_bind_int64(statement_.get(), place, value));
}

void Database::Rows::bind(int place, double value) {
  database_->require(sqlite3_bind_double(statement_.get(), place, value));
}

// A null pointer would bind NULL, and an empty view may have one.
void Database::Rows::bind(int place, std::string_view text) {
  const char* data = text.empty() ? "" : text.data();
  database_->require(sqlite3_bind_text(statement_.get(), place, data, text.size(), SQLITE_TRANSIENT));
}

void Database::Rows::bind(int place, Blob blob) {
  const char* data = blob.bytes.empty() ? "" : blob.bytes.data();
  database_->require(sqlite3_bind_blob(statement_.get(), place, data, blob.bytes.size(), SQLITE_TRANSIENT));
}

}  // namespace micc
