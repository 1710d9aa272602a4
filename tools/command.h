// What every tool's main() shares: options, --help, --version, messages and exit status.
//
//   int main(int argc, char** argv) {
//     Command command("micc-x", "Does one thing.", "micc-x a.features > a.x");
//     command.takeInputs("FEATURES", "Features files");
//     command.takeOutput();
//     return command.run(argc, argv, [&] { ...; return Outcome::kDone; });
//   }
//
// CLI11 stays behind this interface because it takes many seconds to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "libmicc/io/file_list.h"
#include "libmicc/io/table.h"
#include "libmicc/io/work_limits.h"

namespace micc {

enum class Outcome { kDone = 0, kFailed = 1, kWrongUsage = 2, kSomeUnreadable = 3, kCopyFound = 4 };

class Command {
 public:
  Command(const std::string& name, const std::string& summary, const std::string& example);
  ~Command();

  // `names` is as in CLI11: "-k,--words", or a bare word for a positional argument. A variable's value
  // before run() is its default.
  void flag(const std::string& names, bool& value, const std::string& help);
  void text(const std::string& names, std::string& value, const std::string& label, const std::string& help);
  // Takes one value each time that it is given or, if `greedy`, all up to the next option.
  void texts(const std::string& names, std::vector<std::string>& values, const std::string& label,
             const std::string& help, bool greedy = false);
  void number(const std::string& names, int& value, int least, int most, const std::string& help);
  void number(const std::string& names, int64_t& value, int64_t least, int64_t most, const std::string& help);
  void number(const std::string& names, double& value, double least, double most, const std::string& help);

  template <typename Value>
  void choice(const std::string& names, Value& value,
              const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
    std::vector<std::string> words;
    std::string preset;
    for (const auto& [word, meaning] : choices) {
      words.push_back(word);
      if (meaning == value) preset = word;
    }
    chooseAmong(names, words, preset, help,
                [&value, choices](size_t index) { value = choices[index].second; });
  }

  // Makes an option that was added before mandatory.
  void require(const std::string& name);
  // Whether the user gave an option or chose a subcommand.
  bool given(const std::string& name) const;

  // Options added from here on belong to this subcommand; those added before the first are shared.
  void subcommand(const std::string& name, const std::string& summary);

  // Positional paths, --files-from and -0.
  void takeInputs(const std::string& label, const std::string& help);
  // The paths that were named. May be empty.
  const std::vector<std::string>& inputs() const;
  // For a tool that reads the list of --files-from by itself, as it comes. inputs() then lacks its names.
  void leaveList();
  std::optional<FileListReader> openList() const;
  // inputs(), or "-" if neither paths nor --files-from were given. UsageError if that would be a terminal.
  std::vector<std::string> inputsOrStdin() const;

  // -o. It replaces only text and MICC's own files, so that a slip cannot cost a video.
  void takeOutput();
  // -o for a tool that writes none of MICC's files, and so replaces none.
  void takeTextOutput();
  // "-" without -o.
  const std::string& output() const;

  // -j, which sets threadCount().
  void takeJobs();

  // --memory.
  void takeMemory();
  // --memory and --timeout, for a tool that decodes. run() then starts the launcher of its workers.
  void takeWorkLimits();
  WorkLimits limits() const;

  // --format, which may also be one of `others`.
  void takeFormat(const std::vector<std::string>& others = {});
  TableFormat format() const;
  // Empty if the format is that of a table.
  const std::string& otherFormat() const;

  // Parses the arguments, calls `body`, reports what it throws and returns the exit status.
  int run(int argc, char** argv, const std::function<Outcome()>& body);

 private:
  void chooseAmong(const std::string& names, const std::vector<std::string>& words, const std::string& preset,
                   const std::string& help, const std::function<void(size_t)>& choose);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace micc
