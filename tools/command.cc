#include "tools/command.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <filesystem>
#include <sstream>

#include "libmicc/io/cpu.h"
#include "libmicc/io/error.h"
#include "libmicc/io/launcher.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/records.h"
#include "libmicc/io/version.h"

namespace micc {
namespace {

constexpr int kMaxJobs = 4096;

template <typename Number>
void addNumber(CLI::App& app, const std::string& names, Number& value, Number least, Number most,
               const std::string& help) {
  const auto inRange = [least, most](const std::string& text) {
    Number parsed{};
    if (CLI::detail::lexical_cast(text, parsed) && parsed >= least && parsed <= most) return std::string();
    std::ostringstream message;
    message << "'" << text << "' is not a " << (std::is_integral_v<Number> ? "whole " : "") << "number from "
            << least << " to " << most;
    return message.str();
  };
  app.add_option(names, value, help)->check(inRange)->type_name("N")->capture_default_str();
}

// CLI11 takes an argument such as "[Group] Title [720p]" for a list. A NUL, which no argument can hold,
// hides the closing bracket until the value is stored.
std::string hideBracket(std::string argument) {
  if (argument.ends_with(']')) argument.push_back('\0');
  return argument;
}

std::string showBracket(std::string value) {
  if (value.ends_with('\0')) value.pop_back();
  return value;
}

void refuseToReplaceMedia(const std::string& path, bool writes_text) {
  std::error_code unknown;
  if (path == "-" || !std::filesystem::is_regular_file(path, unknown)) return;
  std::string start(4096, '\0');
  start.resize(Input(path).read(start));
  if (writes_text && start.starts_with(kMagic))
    throw UsageError(path + ": will not replace one of MICC's files with text");
  // Of the video formats, only Y4M can start without a NUL byte.
  const bool text = start.find('\0') == std::string::npos && !start.starts_with("YUV4MPEG2");
  const bool exported = path.ends_with(".fvecs") || path.ends_with(".bvecs") || path.ends_with(".npy");
  if (!text && !exported && !start.starts_with(kMagic)) {
    throw UsageError(path + ": will not replace a file that is neither text nor MICC's own");
  }
}

}  // namespace

struct Command::State {
  CLI::App app;
  CLI::App* current = &app;
  std::vector<std::string> inputs;
  std::string files_from;
  bool null_separated = false;
  bool leaves_list = false;
  std::string output = "-";
  bool writes_text = false;
  int jobs = threadCount();
  int64_t megabytes = WorkLimits().memory >> 20;
  double timeout = WorkLimits().timeout;
  bool decodes = false;
  std::pair<TableFormat, std::string> format = {TableFormat::kAuto, ""};

  // Returns false if --help or --version has been answered.
  bool parse(int argc, char** argv) {
    try {
      std::vector<std::string> last_first;
      for (int number = argc - 1; number > 0; --number) last_first.push_back(hideBracket(argv[number]));
      app.parse(std::move(last_first));
    } catch (const CLI::Success& request) {
      std::ostringstream answer;
      app.exit(request, answer);
      Output out("-");
      out.write(answer.str());
      out.commit();
      return false;
    } catch (const CLI::ParseError& error) {
      requireKnownSubcommand();
      throw UsageError(error.what());
    }
    return true;
  }

  // CLI11 would only say that one is required.
  void requireKnownSubcommand() {
    std::vector<std::string> known;
    for (const CLI::App* one : app.get_subcommands({})) known.push_back(one->get_name());
    if (known.empty() || !app.get_subcommands().empty()) return;
    for (const std::string& word : app.remaining()) {
      if (word.starts_with('-')) continue;
      throw UsageError("'" + showBracket(word) + "' is not one of the subcommands " +
                       CLI::detail::join(known, ", "));
    }
  }
};

Command::Command(const std::string& name, const std::string& summary, const std::string& example)
    : state_(std::make_unique<State>()) {
  state_->app.name(name)->description(summary);
  state_->app.footer("Example:\n  " + example + "\n\nMore in: man " + name);
  state_->app.set_version_flag("--version", name + " " + std::string(version()));
  state_->app.get_formatter()->column_width(34);
}

Command::~Command() = default;

void Command::flag(const std::string& names, bool& value, const std::string& help) {
  state_->current->add_flag(names, value, help);
}

void Command::text(const std::string& names, std::string& value, const std::string& label,
                   const std::string& help) {
  state_->current->add_option(names, value, help)->type_name(label)->transform(showBracket);
}

void Command::texts(const std::string& names, std::vector<std::string>& values, const std::string& label,
                    const std::string& help, bool greedy) {
  CLI::Option* option =
      state_->current->add_option(names, values, help)->type_name(label)->transform(showBracket);
  option->allow_extra_args(greedy || option->get_positional());
}

void Command::number(const std::string& names, int& value, int least, int most, const std::string& help) {
  addNumber(*state_->current, names, value, least, most, help);
}

void Command::number(const std::string& names, int64_t& value, int64_t least, int64_t most,
                     const std::string& help) {
  addNumber(*state_->current, names, value, least, most, help);
}

void Command::number(const std::string& names, double& value, double least, double most,
                     const std::string& help) {
  addNumber(*state_->current, names, value, least, most, help);
}

void Command::chooseAmong(const std::string& names, const std::vector<std::string>& words,
                          const std::string& preset, const std::string& help,
                          const std::function<void(size_t)>& choose) {
  const auto pick = [words, choose](const CLI::results_t& given) {
    choose(std::find(words.begin(), words.end(), given.back()) - words.begin());
    return true;
  };
  state_->current->add_option(names, pick, help)
      ->check(CLI::IsMember(words).description(""))
      ->type_name(CLI::detail::join(words, "|"))
      ->default_str(preset);
}

void Command::require(const std::string& name) { state_->current->get_option(name)->required(); }

bool Command::given(const std::string& name) const {
  std::vector<const CLI::App*> apps = {&state_->app};
  for (const CLI::App* chosen : state_->app.get_subcommands()) {
    if (chosen->get_name() == name) return true;
    apps.push_back(chosen);
  }
  return std::any_of(apps.begin(), apps.end(), [&](const CLI::App* app) {
    const CLI::Option* option = app->get_option_no_throw(name);
    return option != nullptr && option->count() > 0;
  });
}

void Command::subcommand(const std::string& name, const std::string& summary) {
  state_->app.require_subcommand(1);
  state_->current = state_->app.add_subcommand(name, summary)->fallthrough();
}

void Command::takeInputs(const std::string& label, const std::string& help) {
  texts(label, state_->inputs, "", help);
  text("--files-from", state_->files_from, "FILE", "Read more names from FILE, one a line; - is stdin");
  flag("-0,--null", state_->null_separated, "Names in a list end with NUL, not newline");
}

const std::vector<std::string>& Command::inputs() const { return state_->inputs; }

void Command::leaveList() { state_->leaves_list = true; }

std::optional<FileListReader> Command::openList() const {
  if (state_->files_from.empty()) return std::nullopt;
  return FileListReader(state_->files_from, state_->null_separated);
}

std::vector<std::string> Command::inputsOrStdin() const {
  if (!state_->inputs.empty() || !state_->files_from.empty()) return state_->inputs;
  if (isatty(STDIN_FILENO)) throw UsageError("no input: name a file, or pipe one in");
  return {"-"};
}

void Command::takeOutput() { text("-o,--output", state_->output, "FILE", "Write FILE, whole or not at all"); }

void Command::takeTextOutput() {
  takeOutput();
  state_->writes_text = true;
}

const std::string& Command::output() const { return state_->output; }

void Command::takeJobs() {
  // micc-map tells a task its share of the node in this way.
  if (const char* share = std::getenv("MICC_JOBS"); share && std::atoi(share) > 0)
    state_->jobs = std::min(std::atoi(share), kMaxJobs);
  number("-j,--jobs", state_->jobs, 1, kMaxJobs, "Cores to use");
}

void Command::takeMemory() {
  constexpr int64_t kLeastMegabytes = 64;
  constexpr int64_t kMostMegabytes = int64_t{1} << 24;
  number("--memory", state_->megabytes, kLeastMegabytes, kMostMegabytes,
         "Megabytes of memory to stay within");
}

void Command::takeWorkLimits() {
  constexpr double kDay = 86400;
  takeMemory();
  number("--timeout", state_->timeout, 0.1, kDay, "Give a file up after N seconds without progress");
  state_->decodes = true;
}

WorkLimits Command::limits() const { return {state_->megabytes << 20, state_->timeout}; }

void Command::takeFormat(const std::vector<std::string>& others) {
  std::vector<std::pair<std::string, std::pair<TableFormat, std::string>>> formats = {
      {"table", {TableFormat::kAligned, ""}},
      {"tsv", {TableFormat::kTsv, ""}},
      {"csv", {TableFormat::kCsv, ""}},
      {"jsonl", {TableFormat::kJsonLines, ""}}};
  for (const std::string& other : others) formats.push_back({other, {TableFormat::kAuto, other}});
  choice("--format", state_->format, formats, "Default: table on a terminal, otherwise tsv");
}

TableFormat Command::format() const { return state_->format.first; }
const std::string& Command::otherFormat() const { return state_->format.second; }

int Command::run(int argc, char** argv, const std::function<Outcome()>& body) {
  // A closed pipe ends the tool quietly, even if the parent ignores the signal; a size limit is an error.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);
  // Frames and lists are freed and made again all the time, and fresh pages cost more than filling them does.
  constexpr int kReusedBytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kReusedBytes);
  mallopt(M_TOP_PAD, 2 * kReusedBytes);
  mallopt(M_TRIM_THRESHOLD, 16 * kReusedBytes);
  // Each index that is searched or merged stays open, and there may be thousands.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  try {
    if (!state_->parse(argc, argv)) return static_cast<int>(Outcome::kDone);
    setThreadCount(state_->jobs);
    setIsa(activeIsa());
    if (state_->decodes) startLauncher();
    refuseToReplaceMedia(state_->output, state_->writes_text);
    if (state_->files_from == "-" && std::ranges::count(state_->inputs, "-") > 0)
      throw UsageError("stdin cannot be both an input and the list of inputs");
    if (!state_->files_from.empty() && !state_->leaves_list) {
      for (std::string& name : readFileList(state_->files_from, state_->null_separated)) {
        state_->inputs.push_back(std::move(name));
      }
    }
    return static_cast<int>(body());
  } catch (const UsageError& error) {
    report(std::string(error.what()) + " (see --help)");
    return static_cast<int>(Outcome::kWrongUsage);
  } catch (const std::bad_alloc&) {
    report("out of memory");
  } catch (const std::exception& error) {
    report(error.what());
  }
  return static_cast<int>(Outcome::kFailed);
}

}  // namespace micc
