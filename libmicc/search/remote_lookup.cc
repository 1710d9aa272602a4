#include "libmicc/search/remote_lookup.h"

#include <mutex>

#include "libmicc/index/shard.h"

namespace micc {
namespace {

struct LookupRequest {
  std::vector<Shard> shards;
  std::vector<Probe> probes;
  SearchOptions options;
};

void lookUpHere(const LookupRequest& request, const Replies<Neighbourhood>& reply) {
  for (const Neighbourhood& piece :
       findNeighbourhood(Collection(heldShards(request.shards)), request.probes, request.options))
    reply(piece);
}
constexpr Procedure<LookupRequest, Neighbourhood> kLookUp{"look-up", Callers::kAnyNode, lookUpHere};

Collection partOf(const Collection& whole, const std::vector<size_t>& numbers) {
  std::vector<Index> indexes;
  indexes.reserve(numbers.size());
  for (const size_t number : numbers) indexes.push_back(whole.indexes()[number]);
  return Collection(indexes);
}

// `piece` is from partOf() these numbers. Its keyframes get their numbers in the whole.
void appendPiece(const Neighbourhood& piece, const Collection& whole, const std::vector<size_t>& numbers,
                 Neighbourhood& part) {
  part.results.insert(part.results.end(), piece.results.begin(), piece.results.end());
  for (NearFeature feature : piece.near) {
    for (const size_t number : numbers) {
      const uint64_t keyframes = whole.firstKeyframe(number + 1) - whole.firstKeyframe(number);
      if (feature.keyframe < keyframes) {
        feature.keyframe += whole.firstKeyframe(number);
        break;
      }
      feature.keyframe -= keyframes;
    }
    part.near.push_back(feature);
  }
}

}  // namespace

std::vector<Neighbourhood> gatherNeighbourhood(const Collection& collection, std::span<const Probe> probes,
                                               const SearchOptions& options) {
  if (!anyRemote(collection.indexes())) return findNeighbourhood(collection, probes, options);
  std::vector<Neighbourhood> parts;
  std::mutex mutex;
  const auto keep = [&](Neighbourhood part) {
    const std::lock_guard lock(mutex);
    parts.push_back(std::move(part));
  };
  askShards(
      collection.indexes(),
      [&](const std::vector<size_t>& numbers) {
        Neighbourhood part;
        for (const Neighbourhood& piece : findNeighbourhood(partOf(collection, numbers), probes, options))
          appendPiece(piece, collection, numbers, part);
        keep(std::move(part));
      },
      [&](const std::string& host, const std::vector<size_t>& numbers, const std::vector<Shard>& shards) {
        Neighbourhood part;
        kLookUp.call(host, {shards, {probes.begin(), probes.end()}, options},
                     [&](const Neighbourhood& piece) { appendPiece(piece, collection, numbers, part); });
        keep(std::move(part));
      });
  if (parts.size() > 1) parts.assign(1, joinNeighbourhoods(parts, probes, options));
  return parts;
}

Procedures lookupProcedures() { return {kLookUp.served()}; }

}  // namespace micc
