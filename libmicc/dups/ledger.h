// The catalogue's tables of what micc-dups has found out, so that it does nothing twice.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "libmicc/dups/loss.h"
#include "libmicc/dups/pairing.h"
#include "libmicc/library/writer.h"

namespace micc {

// Not thread-safe.
class Ledger {
 public:
  // Makes the tables if need be. Drops the rows of contents that are gone, and the losses that another
  // version of the close check found.
  Ledger(LibraryWriter& writer, int check_version);

  // Whether it has been compared with all older contents.
  bool isSearched(ContentId content) const;
  void setSearched(ContentId content);

  void addPairing(ContentId query, ContentId reference, const Pairing& pairing);
  // Ignored pairs too, but not those that have proved to be other footage. Of two directions, the one that
  // found more.
  Pairings pairings() const;

  std::optional<Loss> loss(ContentId deleted, ContentId kept) const;
  void setLoss(ContentId deleted, ContentId kept, const Loss& loss);

  // Whether the file had all the bytes of its content when it had this very stamp.
  bool isProven(const LibraryFile& file) const;
  void setProven(const LibraryFile& file);

  void commit();
  // Often enough that a kill costs little, and seldom enough that writing the catalogue does.
  void commitIfDue();

 private:
  LibraryWriter& writer_;
  Database& catalogue_;
  std::chrono::steady_clock::time_point committed_ = std::chrono::steady_clock::now();
};

}  // namespace micc
