// The rows of micc-query and micc-compare.
#pragma once

#include <string>
#include <vector>

#include "libmicc/io/table.h"
#include "libmicc/search/match.h"

namespace micc {

std::vector<std::string> matchColumns();

std::vector<Cell> matchRow(const std::string& query, const std::string& reference, const Match& match,
                           const Stretch& stretch, const std::string& label = {});

}  // namespace micc
