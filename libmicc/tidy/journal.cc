#include "libmicc/tidy/journal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <filesystem>
#include <optional>
#include <utility>

#include "libmicc/dups/group_row.h"
#include "libmicc/io/error.h"
#include "libmicc/io/hash.h"
#include "libmicc/io/text.h"

namespace micc {
namespace {

constexpr std::string_view kJournalHeader = "micc-tidy journal 1\n";
constexpr std::string_view kStepStates = "?+=-";

std::string checksumOf(std::string_view fields) { return fmt::format("{:016x}", hashBytes(fields)); }

std::string journalLine(const TidyStep& step) {
  std::string fields =
      fmt::format("{}\t{}\t{}\t{}\t{}", step.action == TidyAction::kMove ? "move" : "link",
                  tsvField(step.kept), tsvField(step.library), tsvField(step.mount_point), step.folder_mode);
  for (const auto& [path, hash, traits] : step.files) {
    fields += fmt::format("\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}", tsvField(path), hashText(hash), traits.mode,
                          traits.owner, traits.group, traits.accessed_ns, traits.modified_ns,
                          traits.attributes.size());
    for (const auto& [name, value] : traits.attributes)
      fields += '\t' + tsvField(name) + '\t' + tsvField(value);
  }
  return fmt::format("{}\t{}\t{}\n", static_cast<char>(step.state), checksumOf(fields), fields);
}

class JournalFields {
 public:
  explicit JournalFields(std::string_view line) : rest_(line) {}

  std::string_view rest() const { return rest_; }

  std::string text() {
    const std::string_view field = rest_.substr(0, rest_.find('\t'));
    rest_.remove_prefix(std::min(rest_.size(), field.size() + 1));
    return fromTsvField(field);
  }

  int64_t number() {
    const std::string digits = text();
    int64_t value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
  }

 private:
  std::string_view rest_;
};

std::optional<TidyStep> stepOfLine(std::string_view line) {
  JournalFields fields(line);
  const std::string state = fields.text();
  const std::string checksum = fields.text();
  if (state.size() != 1 || kStepStates.find(state) == std::string_view::npos ||
      checksum != checksumOf(fields.rest()))
    return std::nullopt;
  TidyStep step{fields.text() == "move" ? TidyAction::kMove : TidyAction::kLink,
                {},
                fields.text(),
                fields.text(),
                fields.text(),
                fields.number(),
                static_cast<StepState>(state[0])};
  do {
    RecordedFile file{fields.text(),
                      hashFromText(fields.text()).value_or(ContentHash()),
                      {fields.number(), fields.number(), fields.number(), fields.number(), fields.number()}};
    for (int64_t left = fields.number(); left > 0 && !fields.rest().empty(); --left) {
      std::string& value = file.traits.attributes[fields.text()];
      value = fields.text();
    }
    step.files.push_back(std::move(file));
  } while (!fields.rest().empty());
  return step;
}

}  // namespace

Journal::Journal(const std::string& path, bool create)
    : path_(path), file_(open(path.c_str(), O_RDWR | O_CLOEXEC | (create ? O_CREAT : 0), 0600)) {
  if (file_.get() < 0) throw FileError::fromErrno(path, "cannot open");
  folder_ = std::filesystem::canonical(path).parent_path();
  if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) report(path + ": in use by another micc-tidy; waiting");
    if (flock(file_.get(), LOCK_EX) != 0) throw FileError::fromErrno(path, "cannot lock");
  }
  std::string text(kJournalHeader.size(), '\0');
  text.resize(readAllAt(file_.get(), 0, text, path));
  if (!kJournalHeader.starts_with(text)) throw FileError(path, "not a journal of micc-tidy");
  if (text == kJournalHeader) {
    text.resize(std::filesystem::file_size(path));
    text.resize(readAllAt(file_.get(), 0, text, path));
    parse(text);
  } else if (create) {
    writeAt(0, kJournalHeader);
    end_ = kJournalHeader.size();
    sync();
    syncFolder(folder_);
  }
}

// A last line without its end was never on the disk as a whole, so its step has not begun.
void Journal::parse(std::string_view text) {
  end_ = kJournalHeader.size();
  for (size_t stop = 0; (stop = text.find('\n', end_)) != std::string_view::npos; end_ = stop + 1) {
    std::optional<TidyStep> step = stepOfLine(text.substr(end_, stop - end_));
    if (!step) {
      throw FileError(
          path_, fmt::format("line {} is damaged; delete it to go on with the others", steps_.size() + 2));
    }
    steps_.push_back(std::move(*step));
    positions_.push_back(end_);
  }
}

void Journal::writeAt(uint64_t position, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(position));
    if (written < 0) throw FileError::fromErrno(path_, "cannot write");
    bytes.remove_prefix(written);
    position += written;
  }
}

size_t Journal::begin(TidyStep step) {
  const std::string line = journalLine(step);
  writeAt(end_, line);
  sync();
  positions_.push_back(std::exchange(end_, end_ + line.size()));
  steps_.push_back(std::move(step));
  return steps_.size() - 1;
}

void Journal::mark(size_t number, StepState state) {
  writeAt(positions_[number], std::string(1, static_cast<char>(state)));
  steps_[number].state = state;
  if (state == StepState::kUnderWay) sync();
}

void Journal::sync() {
  if (fsync(file_.get()) != 0) throw FileError::fromErrno(path_, "cannot write");
}

}  // namespace micc
