// Whether a file that a table drops may really go. The table is not trusted: it may be old, or edited.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "libmicc/dups/content.h"
#include "libmicc/library/catalogue.h"
#include "libmicc/tidy/decisions.h"

namespace micc {

struct VettedPair {
  LibraryFile spare;
  LibraryFile kept;
  bool proved = false;  // or else it goes only because the user has dropped it
};

class Vetter {
 public:
  // Both must outlive it.
  Vetter(const Decisions& decisions, Catalogue& catalogue) : decisions_(decisions), catalogue_(catalogue) {}

  // What the library has for a path. FileError if nothing, or if that is not what the table was made from.
  NameRow indexedName(const std::string& path) const;

  // Whether a kept file has the same bytes, as far as the library knows.
  bool hasKeptTwin(const GroupRow& row) const;

  // Finds a kept file that stands in for this one or, if `only_twins`, that has the same bytes. Both then
  // have the bytes that were indexed. FileError with the cause if there is none.
  VettedPair vet(const GroupRow& row, bool only_twins);

 private:
  PlacedFile place(const std::string& path);
  void requireIndexedBytes(const LibraryFile& file);
  std::string obstacleToAdvice(const PlacedFile& spare, const PlacedFile& kept) const;
  std::string obstacleToChoice(const PlacedFile& spare, const PlacedFile& kept) const;
  ContentHash hashOf(ContentId content) const;

  const Decisions& decisions_;
  Catalogue& catalogue_;
  PlaceReader places_;
  std::map<ContentId, std::map<std::string, std::vector<std::string>>>
      links_;  // all names of each name's file
};

}  // namespace micc
