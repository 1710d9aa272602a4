// The option of the tools that search by picture or by sound.
#pragma once

#include "libmicc/search/options.h"
#include "tools/command.h"

namespace micc {

inline void takeByOption(Command& command, SearchOptions& options) {
  command.choice("--by", options.by,
                 {{"picture", SearchBy::kPicture}, {"sound", SearchBy::kSound}, {"any", SearchBy::kAny}},
                 "What must be the same. Default: picture, or sound for a query with no picture");
}

}  // namespace micc
