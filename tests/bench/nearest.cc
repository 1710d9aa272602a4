// Times the search for nearest words, for bench_nearest.py.

#include <fmt/core.h>

#include <chrono>

#include "libmicc/device/cpu_assigner.h"
#include "libmicc/features/feature_stream.h"
#include "libmicc/vocabulary/vocabulary.h"
#include "tools/command.h"

namespace micc {
namespace {

void save(const std::string& path, std::string_view bytes) {
  Output output(path);
  output.write(bytes);
  output.commit();
}

// Leaves the centroids, the descriptors and their neighbours in `folder`, and prints the seconds taken.
void timeSearch(const Vocabulary& vocabulary, const std::vector<std::string>& features, size_t count,
                const std::string& folder) {
  std::vector<uint8_t> all;
  // In the files' order, so that every run searches for the same descriptors.
  for (const std::string& path : features) {
    FeatureReader reader(path);
    while (reader.nextVideo()) {
      while (const auto frame = reader.nextFrame()) {
        all.insert(all.end(), frame->features.descriptors.begin(), frame->features.descriptors.end());
      }
    }
  }
  const ByteRows rows{all, vocabulary.rowDimension()};
  if (rows.count() < count) throw std::runtime_error("too few descriptors");
  std::vector<uint8_t> spread;
  for (size_t i = 0; i < count; ++i) {
    const uint8_t* row = rows.row(i * rows.count() / count);
    spread.insert(spread.end(), row, row + rows.dimension);
  }

  const auto assigner = makeCpuAssigner(vocabulary.codebook());
  std::vector<Neighbour> found(count);
  const auto start = std::chrono::steady_clock::now();
  assigner->nearest({spread, rows.dimension}, 1, found);
  fmt::print("{}\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());

  save(folder + "/centroids", asBytes(vocabulary.centroids));
  save(folder + "/descriptors", asBytes(spread));
  save(folder + "/neighbours", asBytes(found));
}

}  // namespace
}  // namespace micc

int main(int argc, char** argv) {
  using namespace micc;
  Command command("nearest", "Times the search for nearest words.", "nearest -c 1.vocab -d /tmp x.features");
  std::string path;
  std::string folder = ".";
  int count = 10'000;
  bool exact = false;
  command.text("-c", path, "FILE", "The vocabulary");
  command.text("-d", folder, "FOLDER", "Where to leave the raw arrays");
  command.number("-n", count, 1, 100'000'000, "Descriptors to search for, spread over the input");
  command.flag("--exact", exact, "Search every centroid");
  command.takeInputs("FEATURES", "Features files");
  command.takeJobs();
  return command.run(argc, argv, [&] {
    Vocabulary vocabulary = readVocabulary(path);
    if (exact) vocabulary.makeSearchExact();
    timeSearch(vocabulary, command.inputs(), count, folder);
    return Outcome::kDone;
  });
}
