#include "libmicc/library/database.h"

#include <sqlite3.h>

#include "libmicc/io/error.h"

namespace micc {

Database::Database(std::string name, std::string_view image, Access access)
    : name_(std::move(name)), handle_(nullptr, sqlite3_close_v2) {
  int opened = SQLITE_OK;
  const auto open = [&](const std::string& path) {
    sqlite3* handle = nullptr;
    opened = sqlite3_open_v2(path.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");
    handle_.reset(handle);
  };
  if (access == Access::kOwnCopy) {
    copy_ = std::make_unique<ScratchFile>(open);
    require(opened);
    copy_->append(image);
    // Nothing is ever rolled back, and the copy need not outlast the process.
    script("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA locking_mode = EXCLUSIVE");
  } else {
    open(":memory:");
    require(opened);
    auto* bytes = reinterpret_cast<unsigned char*>(const_cast<char*>(image.data()));
    require(sqlite3_deserialize(handle_.get(), "main", bytes, image.size(), image.size(),
                                SQLITE_DESERIALIZE_READONLY));
  }
  script("PRAGMA foreign_keys = ON; PRAGMA cell_size_check = ON");
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
}

void Database::require(int result) const {
  if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE) return;
  if (result == SQLITE_NOMEM) throw std::bad_alloc();
  if (result == SQLITE_FULL) throw FileError(name_, "no room for its working copy under $TMPDIR", ENOSPC);
  throw FileError(name_, sqlite3_errmsg(handle_.get()));
}

void Database::script(const std::string& sql) {
  const std::lock_guard lock(mutex_);
  require(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

int64_t Database::lastInsertedId() const { return sqlite3_last_insert_rowid(handle_.get()); }

int64_t Database::changes() const { return sqlite3_total_changes64(handle_.get()); }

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
