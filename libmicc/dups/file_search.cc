#include "libmicc/dups/file_search.h"

namespace micc {

FileSearcher::FileSearcher(const Searcher& stored, const SearchScope& scope, const Vocabulary& vocabulary,
                           const FeatureSettings& settings, const WorkLimits& limits)
    : scope_(scope),
      searcher_(stored.context().collection.indexes(), stored.context().quantiser,
                {.most_copies = stored.context().options.most_copies}),
      decoder_(vocabulary, {settings, SearchOptions().coding(), {Device::kCpu}}, limits) {}

FileMatches FileSearcher::search(const FileSearch& wanted, TaskFiles& files) {
  const std::optional<std::string> path = files.tryPathOf(wanted.path);
  const DecodedQuery decoded = path ? decoder_.decode(*path) : DecodedQuery();
  if (!decoded.query) return std::nullopt;
  return searcher_.search(*decoded.query, [&](VideoId other) {
    return wanted.partners.contains(other) || (wanted.everywhere && other != wanted.video &&
                                               !wanted.settled.contains(other) && !scope_.isForgotten(other));
  });
}

std::vector<FileMatches> FileSearcher::search(std::span<const FileSearch> searches, TaskFiles& files) {
  std::vector<FileMatches> found(searches.size());
  decoder_.forEach(searches.size(), [&](size_t number) { found[number] = search(searches[number], files); });
  return found;
}

}  // namespace micc
