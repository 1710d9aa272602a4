// The MICC side of bench_sound_proof.py.
#include <fmt/ranges.h>

#include <ctime>

#include "libmicc/proof/sound_proof.h"

using namespace micc;

namespace {

template <typename Action>
double cpuSecondsOf(Action action) {
  const std::clock_t start = std::clock();
  action();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

}  // namespace

// compare_sound [--time] KEPT COPY...
// Prints each copy's lead and surplus, with a question mark if pictures may settle it. With --time, it prints
// the seconds that decoding all files takes, and those of the whole proof.
int main(int argc, char** argv) {
  const bool timed = argc > 1 && std::string_view(argv[1]) == "--time";
  std::vector<ProofInput> files;
  for (int i = 1 + timed; i < argc; ++i) files.push_back({argv[i]});
  if (files.empty()) return 2;
  std::vector<SoundFinding> findings;
  const double proving =
      cpuSecondsOf([&] { findings = compareSound(files[0], std::span(files).subspan(1)); });
  if (timed) {
    const double decoding = cpuSecondsOf([&] {
      for (const ProofInput& file : files) {
        for (SoundReader reader(file.path, {}); reader.next();) continue;
      }
    });
    fmt::print("{:.2f} {:.2f}\n", decoding, proving);
    return 0;
  }
  for (const SoundFinding& finding : findings)
    fmt::print("{}\t{}{}\n", finding.lead, fmt::join(finding.own, ", "), finding.only_lineage ? "?" : "");
}
