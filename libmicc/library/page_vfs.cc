#include "libmicc/library/page_vfs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace micc {

struct PageVfs::File : sqlite3_file {
  PageVfs* owner;

  // No exception may pass through SQLite.
  template <typename Action>
  static int with(sqlite3_file* file, Action action) {
    PageVfs& vfs = *static_cast<File*>(file)->owner;
    try {
      action(vfs.pages_);
      return SQLITE_OK;
    } catch (...) {
      vfs.fault_ = std::current_exception();
      return SQLITE_IOERR;
    }
  }

  // SQLite reads a whole page or a part of the header, and writes only whole pages.
  static int read(sqlite3_file* file, void* bytes, int size, sqlite3_int64 position) {
    return with(file, [&](PageStore& pages) {
      if (position % kPageBytes + size > kPageBytes) throw damagedCatalogue(pages.name(), "wrong page size");
      Page page;
      pages.read(position / kPageBytes, page);
      std::memcpy(bytes, &page[position % kPageBytes], size);
    });
  }

  static int write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 position) {
    return with(file, [&](PageStore& pages) {
      if (size != kPageBytes) throw damagedCatalogue(pages.name(), "wrong page size");
      pages.write(position / kPageBytes, *static_cast<const Page*>(bytes));
    });
  }

  static int truncate(sqlite3_file* file, sqlite3_int64 size) {
    return with(file, [&](PageStore& pages) { pages.truncate(size / kPageBytes); });
  }

  static int measure(sqlite3_file* file, sqlite3_int64* size) {
    return with(file, [&](PageStore& pages) {
      *size = static_cast<sqlite3_int64>(pages.count()) * sqlite3_int64{kPageBytes};
    });
  }

  static int open(sqlite3_vfs* vfs, const char* name, sqlite3_file* file, int flags, int* granted) {
    // Sorting and VACUUM ask for scratch files, which have no name.
    sqlite3_vfs* usual = sqlite3_vfs_find(nullptr);
    if (name == nullptr) return usual->xOpen(usual, name, file, flags, granted);
    file->pMethods = nullptr;
    if ((flags & SQLITE_OPEN_MAIN_DB) == 0) return SQLITE_CANTOPEN;
    static const sqlite3_io_methods kMethods = [] {
      sqlite3_io_methods methods{};
      methods.iVersion = 1;
      methods.xRead = read;
      methods.xWrite = write;
      methods.xTruncate = truncate;
      methods.xFileSize = measure;
      methods.xClose = methods.xSectorSize = [](sqlite3_file*) { return 0; };
      methods.xSync = methods.xLock = methods.xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; };
      methods.xCheckReservedLock = [](sqlite3_file*, int* locked) { return *locked = 0; };
      methods.xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; };
      methods.xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_POWERSAFE_OVERWRITE; };
      return methods;
    }();
    file->pMethods = &kMethods;
    static_cast<File*>(file)->owner = static_cast<PageVfs*>(vfs->pAppData);
    if (granted) *granted = flags;
    return SQLITE_OK;
  }
};

PageVfs::PageVfs(PageStore& pages)
    : pages_(pages), name_(fmt::format("micc-{}", fmt::ptr(this))), vfs_(*sqlite3_vfs_find(nullptr)) {
  vfs_.szOsFile = std::max<int>(vfs_.szOsFile, sizeof(File));
  vfs_.zName = name();
  vfs_.pAppData = this;
  vfs_.xOpen = File::open;
  // The database's name means nothing on the disk, and no journal lies beside it.
  vfs_.xAccess = [](sqlite3_vfs*, const char*, int, int* exists) { return *exists = 0; };
  vfs_.xFullPathname = [](sqlite3_vfs*, const char* given, int size, char* full) {
    sqlite3_snprintf(size, full, "%s", given);
    return SQLITE_OK;
  };
  sqlite3_vfs_register(&vfs_, 0);
}

void PageVfs::rethrow() const {
  if (fault_) std::rethrow_exception(fault_);
}

}  // namespace micc
