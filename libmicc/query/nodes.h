// micc-query on nodes. Each query goes to one of them, which decodes it, has the holders of the shards look
// it up and verify its candidates, and gives back its matches.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/cluster/procedure.h"
#include "libmicc/query/decode.h"
#include "libmicc/query/references.h"

namespace micc {

class NodeSearch {
 public:
  // Takes the query's number among those added since the last run. The Query has only its entry.
  using Take = std::function<void(size_t number, DecodedQuery, std::vector<Match>)>;

  // `references` must outlive it.
  NodeSearch(const References& references, const CoderSettings& coder, const SearchOptions& options,
             const WorkLimits& limits);
  ~NodeSearch();

  // A file for which canBeSent().
  void add(const std::string& path, int64_t size);
  // It waits in a file.
  void add(const DecodedQuery& decoded);
  // Whether those that wait take so much room that it is time to run.
  bool isFull() const;

  // Calls `take` for each, in order.
  void run(const Take& take);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Procedures queryProcedures();

}  // namespace micc
