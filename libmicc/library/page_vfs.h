// Lets SQLite use a PageStore as its database file.
#pragma once

#include <sqlite3.h>

#include <exception>
#include <string>

#include "libmicc/library/page_store.h"

namespace micc {

// An SQLite VFS for one connection, which must be closed first. It has no locks and no journal.
class PageVfs {
 public:
  explicit PageVfs(PageStore& pages);
  PageVfs(const PageVfs&) = delete;
  PageVfs& operator=(const PageVfs&) = delete;
  ~PageVfs() { sqlite3_vfs_unregister(&vfs_); }

  const char* name() const { return name_.c_str(); }
  // Throws what the store has thrown, if anything. SQLite itself sees only an I/O error.
  void rethrow() const;

 private:
  struct File;

  PageStore& pages_;
  std::string name_;
  sqlite3_vfs vfs_;
  std::exception_ptr fault_;
};

}  // namespace micc
