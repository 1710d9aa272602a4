// The MICC side of fit_judge.py.
#include <fmt/ranges.h>

#include <filesystem>
#include <numeric>

#include "libmicc/library/library.h"
#include "libmicc/query/decode.h"
#include "libmicc/search/searcher.h"
#include "tools/command.h"

using namespace micc;

namespace {

std::string fileName(const std::string& path) { return std::filesystem::path(path).filename(); }

std::string linesOf(const Query& query, const Searcher& searcher) {
  std::string lines;
  const auto observe = [&](const Candidate& candidate, const Seed&, std::span<const Evidence> attempts) {
    const std::string reference = fileName(searcher.context().collection.entry(candidate.reference).path);
    for (const Evidence& evidence : attempts) {
      const Stretch& stretch = evidence.stretch;
      if (!evidence.signs || evidence.signs->mere_instant) continue;
      lines += fmt::format("{}\t{}\t{:.2f}\t{:.2f}\t{:.2f}\t{:.2f}\t{:.4f}\n", fileName(query.entry.path),
                           reference, stretch.query.start, stretch.query.end,
                           stretch.referenceTime(stretch.query.start),
                           stretch.referenceTime(stretch.query.end), fmt::join(evidence.signs->values, "\t"));
    }
  };
  searcher.search(
      query, [](VideoId) { return true; }, {}, observe);
  return lines;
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
          return linesOf(decoder.decode(path).query.value_or(Query()), searcher);
        },
        [](const std::string& lines) { fmt::print("{}", lines); });
    if (stored.empty()) return Outcome::kDone;
    for (const Library queries(stored); const Index& segment : queries.segments()) {
      std::vector<uint32_t> numbers(segment.videoCount());
      std::iota(numbers.begin(), numbers.end(), 0);
      for (CodedVideo& video : segment.readVideos(numbers))
        fmt::print("{}", linesOf(storedQuery(std::move(video)), searcher));
    }
    return Outcome::kDone;
  });
}
