// What one commit and one opening cost in a catalogue of a given size.
#include <fmt/core.h>

#include <ctime>
#include <filesystem>
#include <fstream>
#include <random>

#include "libmicc/library/catalogue.h"
#include "libmicc/library/folder.h"
#include "tools/command.h"

using namespace micc;

namespace {

constexpr int kRounds = 200;

std::string pathOfVideo(uint32_t number) {
  return fmt::format("/srv/videos/collection {:05}/recording {:08}.mp4", number / 1000, number);
}

void addVideo(Catalogue& catalogue, const std::string& path, uint32_t number, int64_t size) {
  const uint64_t hash = number * 0x9e3779b97f4a7c15;
  const int64_t time = 1'700'000'000'000'000'000 + number;
  catalogue.putName(
      {path, {1, number, size, time, time}, catalogue.addContent({1, number, size, {hash, {hash, hash}}})});
}

// Processor milliseconds, and kilobytes read and written, since the process began.
std::array<double, 3> spent() {
  std::array<double, 3> totals = {1000.0 * std::clock() / CLOCKS_PER_SEC};
  std::string label;
  std::ifstream("/proc/self/io") >> label >> totals[1] >> label >> totals[2];
  return {totals[0], totals[1] / 1000, totals[2] / 1000};
}

void printMean(const std::function<void(int round)>& action) {
  const std::array<double, 3> before = spent();
  for (int round = 0; round < kRounds; ++round) action(round);
  const std::array<double, 3> after = spent();
  for (size_t kind = 0; kind < after.size(); ++kind)
    fmt::print("\t{:.1f}", (after[kind] - before[kind]) / kRounds);
}

}  // namespace

int main(int argc, char** argv) {
  Command command(
      "catalogue_cost",
      "Fills a catalogue and prints its MB. Then prints the ms of processor time and the kB read and "
      "written, first to open it and commit one new video, then to open it and look one up.",
      "catalogue_cost --names 1000000 empty-folder");
  LibraryFolder home;
  int names = 1;
  command.text("folder", home.path, "FOLDER", "An empty folder");
  command.number("--names", names, 1, 1'000'000'000, "How many videos it is to have");
  return command.run(argc, argv, [&] {
    {
      Catalogue catalogue(home, IndexSettings());
      catalogue.addSegment(names + kRounds, 0);
      for (int number = 0; number < names; ++number) addVideo(catalogue, pathOfVideo(number), number, number);
      catalogue.commit();
    }
    double bytes = 0;
    for (const auto& file : std::filesystem::directory_iterator(home.path)) bytes += file.file_size();
    fmt::print("{:.1f}", bytes / 2e6);
    std::mt19937 random(1);
    printMean([&](int round) {
      Catalogue catalogue(home, home.catalogue());
      addVideo(catalogue, fmt::format("{}.{}", pathOfVideo(random() % names), round), names + round,
               random() % names);
      catalogue.commit();
    });
    printMean([&](int) {
      if (!Catalogue(home.catalogue()).name(pathOfVideo(random() % names)))
        throw std::logic_error("a name is lost");
    });
    fmt::print("\n");
    return Outcome::kDone;
  });
}
