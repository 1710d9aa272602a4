// Telling a task on a node which stages of the search are to run.
#pragma once

#include "libmicc/cluster/task_settings.h"
#include "libmicc/search/options.h"

namespace micc {

inline proto::TaskSettings searchSettings(const SearchOptions& options) {
  proto::TaskSettings settings;
  settings.set_method(static_cast<int>(options.method));
  settings.set_last_stage(static_cast<int>(options.last_stage));
  return settings;
}

inline SearchOptions searchOptions(const proto::TaskSettings& settings) {
  return {.method = static_cast<Method>(settings.method()),
          .last_stage = static_cast<Stage>(settings.last_stage())};
}

}  // namespace micc
