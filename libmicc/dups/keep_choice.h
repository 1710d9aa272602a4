// Which of several copies is the best, and why.
#pragma once

#include <string_view>
#include <vector>

#include "libmicc/dups/ruling.h"

namespace micc {

struct KeepChoice {
  const Content* best = nullptr;
  std::string_view reason;  // what set it apart from the last of its rivals; empty if it had none
  bool sampled = true;      // false while it is only a guess from the headers
};

// Each test in turn drops the copies that are clearly behind, so a slight lead in one never outweighs a clear
// lead in the next. The pictures and the sound of those that are left decide. There must be a copy.
KeepChoice chooseCopy(const std::vector<const Content*>& copies, const Pairings& pairings,
                      const Prover& prover);

// The order in which chooseCopy() would take them if it could not look at the files.
std::vector<const Content*> rankCopies(const std::vector<const Content*>& copies, const Pairings& pairings);

}  // namespace micc
