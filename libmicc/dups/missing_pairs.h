// A video with many copies is paired with only a few of them, but each member of a group must match its head
// directly. This finds the pairs that a head still lacks: those that a third video suggests.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "libmicc/dups/content.h"
#include "libmicc/dups/pairing.h"

namespace micc {

using ContentsById = std::map<ContentId, const Content*>;

class MissingPairs {
 public:
  // `all` are the pairings of the whole library, and must outlive this. `tried` are the pairs that have had a
  // search of their own.
  MissingPairs(const Pairings& all, const std::set<ContentPair>& tried) : all_(all), tried_(tried) {}

  // Those of `among` that may be within `head`, and have not been compared with it.
  std::set<ContentId> ask(ContentId head, const ContentsById& among);

  // All that ask() has returned, each before its head.
  const std::set<ContentPair>& asked() const { return asked_; }

 private:
  const Pairings& all_;
  const std::set<ContentPair>& tried_;
  std::set<ContentPair> asked_;
};

}  // namespace micc
