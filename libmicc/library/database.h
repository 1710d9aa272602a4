// SQLite on the pages of a catalogue. Every failure is a FileError.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "libmicc/library/page_vfs.h"

namespace micc {

// Binds a string as a BLOB. Paths and hashes are bytes, and SQLite never finds a BLOB equal to TEXT.
struct Blob {
  std::string_view bytes;
};

template <typename Value>
concept SqlInteger = std::is_integral_v<Value> || std::is_enum_v<Value>;

// Thread-safe: a thread has the database to itself while it holds a Rows.
class Database {
 public:
  // As PageStore. A transaction is always open.
  Database(const std::string& source, std::optional<LibraryFolder> home);
  ~Database();

  class Rows {
   public:
    // Moves to the next row, if there is one, and reads its columns into `values`, in order. NULL reads as 0.
    template <typename... Values>
    bool next(Values&... values) {
      if (!step()) return false;
      [[maybe_unused]] int column = 0;
      (read(column++, values), ...);
      return true;
    }

   private:
    friend class Database;
    Rows(const Database& database, std::string_view sql);

    bool step();
    void read(int column, int64_t& value) const;
    void read(int column, double& value) const;
    void read(int column, std::string& bytes) const;
    template <SqlInteger Whole>
    void read(int column, Whole& value) const {
      int64_t stored = 0;
      read(column, stored);
      value = static_cast<Whole>(stored);
    }

    void bind(int place, int64_t value);
    void bind(int place, double value);
    void bind(int place, std::string_view text);
    void bind(int place, Blob blob);
    template <SqlInteger Whole>
    void bind(int place, Whole value) {
      bind(place, static_cast<int64_t>(value));
    }

    const Database* database_;
    std::unique_lock<std::recursive_mutex> lock_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  // Statements are compiled once, so two Rows of the same `sql` must not be open together.
  template <typename... Values>
  Rows query(std::string_view sql, const Values&... values) const {
    Rows rows(*this, sql);
    [[maybe_unused]] int place = 0;
    (rows.bind(++place, values), ...);
    return rows;
  }

  // The first column of the first row.
  template <typename Value, typename... Values>
  std::optional<Value> value(std::string_view sql, const Values&... values) const {
    Value found{};
    return query(sql, values...).next(found) ? std::optional(std::move(found)) : std::nullopt;
  }

  // Returns the number of rows that were inserted, updated or deleted.
  template <typename... Values>
  int64_t run(std::string_view sql, const Values&... values) {
    Rows rows = query(sql, values...);
    rows.next();
    return sqlite3_changes(handle_.get());
  }

  // Several statements, without values.
  void script(const std::string& sql);

  // As in PageStore.
  void commit(bool afresh);
  // Reads every page.
  void check();

  const std::string& name() const { return pages_.name(); }
  int64_t lastInsertedId() const { return sqlite3_last_insert_rowid(handle_.get()); }

 private:
  void require(int result) const;

  PageStore pages_;
  PageVfs vfs_{pages_};
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  mutable std::recursive_mutex mutex_;
  mutable std::map<std::string, sqlite3_stmt*, std::less<>> statements_;
};

}  // namespace micc
