// The MICC side of fit_judge.py.
#include <fmt/ranges.h>

#include <filesystem>

#include "libmicc/library/library.h"
#include "libmicc/query/decode.h"
#include "libmicc/search/searcher.h"
#include "libmicc/search/self_join.h"
#include "tools/command.h"

using namespace micc;

namespace {

std::string fileName(const std::string& path) { return std::filesystem::path(path).filename(); }

// An observer that appends to `lines`.
TrialObserver linesOf(const std::string& query, const Searcher& searcher, std::string& lines) {
  return [&, query](const Candidate& candidate, const Seed&, std::span<const Evidence> attempts) {
    const std::string reference = fileName(searcher.context().collection.entry(candidate.reference).path);
    for (const Evidence& evidence : attempts) {
      const Stretch& stretch = evidence.stretch;
      if (!evidence.signs || evidence.signs->mere_instant) continue;
      lines += fmt::format("{}\t{}\t{:.2f}\t{:.2f}\t{:.2f}\t{:.2f}\t{:.4f}\n", fileName(query), reference,
                           stretch.query.start, stretch.query.end, stretch.referenceTime(stretch.query.start),
                           stretch.referenceTime(stretch.query.end), fmt::join(evidence.signs->values, "\t"));
    }
  };
}

bool anyVideo(VideoId) { return true; }

std::vector<VideoId> videosOf(const std::vector<Index>& indexes, size_t begin, size_t end) {
  std::vector<VideoId> videos;
  for (uint32_t index = begin; index < end; ++index) {
    for (uint32_t video = 0; video < indexes[index].videoCount(); ++video) videos.push_back({index, video});
  }
  return videos;
}

void dumpStored(const Library& library, const Library& stored, const Quantiser& quantiser, size_t memory) {
  std::vector<Index> both = library.segments();
  both.insert(both.end(), stored.segments().begin(), stored.segments().end());
  std::vector<JoinQuery> queries;
  for (const VideoId video : videosOf(both, library.segments().size(), both.size()))
    queries.push_back({video, videosOf(both, 0, library.segments().size())});
  const Searcher searcher(both, quantiser);
  const SelfJoin join(searcher.context(), queries, anyVideo, memory);
  for (size_t number = 0; number < queries.size(); ++number) {
    const VideoId video = queries[number].video;
    std::string lines;
    searcher.searchBothWays(video, join.hitsOf(number), anyVideo,
                            linesOf(searcher.context().collection.entry(video).path, searcher, lines));
    fmt::print("{}", lines);
  }
}

}  // namespace

int main(int argc, char** argv) {
  Command command("dump_evidence", "Prints the signs of every attempt that a search makes.",
                  "dump_evidence -l lib queries/*");
  std::string folder;
  std::string stored;
  command.text("-l", folder, "FOLDER", "The library to search");
  command.text("--stored", stored, "FOLDER", "Search for the videos of this library, as micc-dups does");
  command.takeInputs("FILE", "Videos and images to search for");
  command.takeJobs();
  command.takeWorkLimits();
  return command.run(argc, argv, [&] {
    const Library library(folder);
    const Quantiser quantiser(library.vocabulary(), {.device = Device::kCpu}, 0);
    const Searcher searcher(library.segments(), quantiser);
    fmt::print("query\treference\tquery_start\tquery_end\treference_start\treference_end");
    for (const SignName& sign : kSignNames) fmt::print("\t{}", sign.name);
    fmt::print("\n");
    QueryDecoder decoder(library.vocabulary(), {library.settings(), SearchOptions().coding()},
                         command.limits());
    decoder.pipelineOver(
        command.inputs(),
        [&](const std::string& path) {
          std::string lines;
          searcher.search(decoder.decode(path).query.value_or(Query()), anyVideo,
                          linesOf(path, searcher, lines));
          return lines;
        },
        [](const std::string& lines) { fmt::print("{}", lines); });
    if (!stored.empty()) dumpStored(library, Library(stored), quantiser, command.limits().memory);
    return Outcome::kDone;
  });
}
