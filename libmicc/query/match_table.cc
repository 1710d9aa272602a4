#include "libmicc/query/match_table.h"

namespace micc {

std::vector<std::string> matchColumns() {
  return {"query",           "reference",       "score",         "kind",  "query_start",
          "query_end",       "reference_start", "reference_end", "speed", "query_share",
          "reference_share", "edits",           "label",         "by"};
}

std::vector<Cell> matchRow(const std::string& query, const std::string& reference, const Match& match,
                           const Stretch& stretch, const std::string& label) {
  return {query,
          reference,
          Decimal{stretch.score, 4},
          std::string(matchKindName(match.kind)),
          Decimal{stretch.query.start, 2},
          Decimal{stretch.query.end, 2},
          Decimal{stretch.reference.start, 2},
          Decimal{stretch.reference.end, 2},
          Decimal{stretch.speed, 3},
          Decimal{match.query_share, 2},
          Decimal{match.reference_share, 2},
          editNames(stretch.edits),
          label,
          std::string(basisName(stretch.by))};
}

}  // namespace micc
