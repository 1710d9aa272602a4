#include "libmicc/search/remote_trials.h"

#include <algorithm>
#include <list>

#include "libmicc/index/shard.h"
#include "libmicc/io/hash.h"

namespace micc {
namespace {

// A Query without its postings.
struct ShownQuery {
  VideoEntry entry;
  std::vector<std::string> thumbnails;
  std::vector<std::string> peaks;
  std::vector<std::string> reliefs;
};

std::vector<std::string> recordsOf(const Spool& spool) {
  std::vector<std::string> records;
  records.reserve(spool.size());
  for (size_t number = 0; number < spool.size(); ++number) records.emplace_back(spool.at(number));
  return records;
}

Query queryOf(const ShownQuery& shown) {
  Query query{shown.entry};
  for (const std::string& record : shown.thumbnails) query.thumbnails.append(record);
  for (const std::string& record : shown.peaks) query.sound.chunks.append(record);
  for (const std::string& record : shown.reliefs) query.sound.reliefs.append(record);
  return query;
}

struct TrialRequest {
  uint64_t identity = 0;
  std::string query;  // a ShownQuery, or empty in the hope that the node still has it
  Shard shard;
  Candidate candidate;
  Seed seed;
  bool try_whole_picture = false;
  SearchOptions options;
};

struct TrialReply {
  Verdict verdict;
  size_t attempts = 0;  // 0 if the query is needed
  bool depends_on_others = false;
};

void tryHere(const TrialRequest& request, const Replies<TrialReply>& reply) {
  // A caller has a few in hand, and each of its logins may get trials of any.
  constexpr size_t kQueriesKept = 4;
  static std::list<std::pair<uint64_t, Query>> queries;
  if (!request.query.empty())
    queries.emplace_front(request.identity, queryOf(unpacked<ShownQuery>(request.query)));
  if (queries.size() > kQueriesKept) queries.pop_back();
  const auto known = std::ranges::find(queries, request.identity, [](const auto& one) { return one.first; });
  if (known == queries.end()) return reply({});
  const Query& query = known->second;
  const Collection shard(heldShards({&request.shard, 1}));
  const TrialResult result =
      runTrial(shard, request.candidate, request.seed, shard.filmstrip(request.candidate.reference),
               filmstripOf(query), Soundtrack(query.entry.sound, query.sound), request.try_whole_picture,
               request.options);
  reply({result.verdict, result.attempts.size(), result.depends_on_others});
}
constexpr Procedure<TrialRequest, TrialReply> kTrial{"trial", Callers::kAnyNode, tryHere};

}  // namespace

std::optional<TrialResult> RemoteTrials::run(const Candidate& candidate, const Seed& seed,
                                             bool try_whole_picture) const {
  const Shard* shard = context_.collection.indexes()[candidate.reference.index].remote();
  if (!shard || query_.entry.facts.duration > SearchOptions().window_seconds) return std::nullopt;
  std::call_once(packing_, [&] {
    packed_ = packed(ShownQuery{query_.entry, recordsOf(query_.thumbnails), recordsOf(query_.sound.chunks),
                                recordsOf(query_.sound.reliefs)});
    identity_ = hashBytes(packed_);
  });
  TrialRequest request{identity_, {}, *shard, candidate, seed, try_whole_picture, context_.options};
  request.candidate.reference.index = 0;
  TrialReply reply;
  askHolder(shard->file, [&](const std::string& host) {
    reply = kTrial.call(host, request);
    if (reply.attempts > 0) return;
    request.query = packed_;
    reply = kTrial.call(host, request);
  });
  if (reply.depends_on_others) return std::nullopt;
  return TrialResult{reply.verdict, std::vector<Evidence>(reply.attempts)};
}

Procedures trialProcedures() { return {kTrial.served()}; }

}  // namespace micc
