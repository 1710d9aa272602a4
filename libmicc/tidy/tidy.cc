#include "libmicc/tidy/tidy.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include "libmicc/io/amounts.h"
#include "libmicc/io/progress.h"
#include "libmicc/library/digest.h"
#include "libmicc/library/selection.h"
#include "libmicc/tidy/library_news.h"
#include "libmicc/tidy/sidecar_choice.h"
#include "libmicc/tidy/steps.h"
#include "libmicc/video/walk.h"

namespace micc {
namespace {

// Walks pass over the folder from now on, and its user will delete it one day, so it must hold nothing else.
void requireOwnFolder(const std::string& folder) {
  const std::vector<std::string> names = namesIn(folder);
  if (std::ranges::count(names, kJournalName) > 0) return;
  for (const std::string& name : names) {
    if (name != "lost+found")
      throw FileError(folder, "not empty, and not made by micc-tidy; name a new folder");
  }
}

// Opening a file makes a share drop what it has cached of it.
void requireStillThere(const LibraryFile& kept, const std::string& spare) {
  const std::optional<FileStamp> now = stampOf(kept.path);
  if (!now || !now->sameInode(kept.stamp) || !DigestReader(kept.path).stamp().sameSizeAndTime(kept.stamp))
    throw FileError(spare, "the kept file has gone or changed meanwhile: " + kept.path);
}

class TidyRun {
 public:
  TidyRun(const Decisions& decisions, const TidyOptions& options)
      : decisions_(decisions),
        options_(options),
        linking_(options.action == TidyAction::kLink),
        folder_(options.folder.empty() ? "" : libraryPath(options.folder + "/.")),
        writer_(options.library, options.if_locked),
        vetter_(decisions, writer_.catalogue()),
        sidecars_(decisions) {}

  TidyResult run() {
    if (!folder_.empty()) requireOwnFolder(folder_);
    if (!options_.dry_run) openJournal();
    for (const GroupRow& row : decisions_.rows()) {
      if (row.keep && row.choice != UserChoice::kNone) takeChoice(row);
    }
    Progress progress("files",
                      static_cast<double>(std::ranges::count(decisions_.rows(), false, &GroupRow::keep)));
    std::optional<FileError> fatal;
    try {
      for (const GroupRow& row : decisions_.rows()) {
        if (row.keep) continue;
        takeSpare(row);
        progress.advance();
      }
    } catch (const FileError& error) {
      fatal = error;
    }
    if (journal_) reportStepsDone(*journal_, writer_);
    if (fatal) throw FileError(*fatal);
    if (unproved_ > 0 && journal_)
      report(counted(unproved_, "file") + " that MICC would keep went, as the table asks");
    result_.summary = summary();
    return std::move(result_);
  }

 private:
  void openJournal() {
    std::string path = options_.journal.empty() ? options_.library + "/links.journal" : options_.journal;
    if (linking_ && std::filesystem::path(path).filename() == kJournalName)
      throw FileError(path, "that name is for the journal of --to, and hides its folder from micc-index");
    if (!linking_) {
      makeFolderPath(folder_, S_IRWXU);
      path = folder_ + '/' + std::string(kJournalName);
    }
    Journal& journal = journal_.emplace(path, true);
    for (size_t number = journal.steps().size(); number-- > 0;) {
      const TidyStep& step = journal.steps()[number];
      if (step.state == StepState::kUnderWay) {
        if (const std::optional<FileError> fault = putStepBack(journal, number)) complain(fault->what());
      } else if (step.state != StepState::kPutBack) {
        done_before_.insert(step.path());
      }
    }
    reportStepsDone(journal, writer_);
  }

  void complain(std::string_view message) {
    report(message);
    result_.some_left = true;
  }

  void takeChoice(const GroupRow& row) {
    try {
      recordChoice(row, decisions_, vetter_, writer_.catalogue());
      const bool keep = row.choice == UserChoice::kKeep;
      result_.deeds.push_back({keep ? "keep" : "ignore", row.path, "",
                               keep ? "you chose to keep it" : "you marked it as no duplicate"});
    } catch (const FileError& error) {
      complain(fmt::format("{}; the choice is not recorded", error.what()));
    }
  }

  bool isDoneAlready(const GroupRow& row) {
    if (!linking_) return done_before_.contains(row.path) && !stampOfName(row.path);
    const std::optional<FileStamp> stamp = stampOf(row.path);
    bool linked = false;
    decisions_.visitKeptBeside(
        row, [&](const std::string& kept) { return linked = stamp && stamp == stampOf(kept); });
    return linked || (done_before_.contains(row.path) &&
                      writer_.catalogue().isChosen(asFoundOnDisk(vetter_.indexedName(row.path))));
  }

  // Nothing if there is nothing to do.
  std::optional<std::pair<VettedPair, TidyStep>> prepare(const GroupRow& row) {
    if (isDoneAlready(row) || (linking_ && !vetter_.hasKeptTwin(row))) return std::nullopt;
    if (!folder_.empty() && row.path.starts_with(folder_ + '/'))
      throw FileError(row.path, "it is in that folder");
    // Before the file is read, which moves its time of access.
    const FileTraits traits = stampOfName(row.path) ? readTraits(row.path) : FileTraits();
    const VettedPair pair = vetter_.vet(row, linking_);
    std::error_code unknown;
    if (linking_ && std::filesystem::hard_link_count(row.path, unknown) > 1)
      throw FileError(row.path, "it has another hard link, so nothing would be freed");
    const ContentHash hash =
        writer_.catalogue().content(pair.spare.content).value_or(ContentRow()).digest.hash;
    TidyStep step{options_.action, {{row.path, hash, traits}}, pair.kept.path, libraryPath(options_.library)};
    for (const std::string& path :
         linking_ ? std::vector<std::string>() : sidecars_.choose(row.path, step.kept)) {
      RecordedFile& file = step.files.emplace_back(RecordedFile{path, {}, readTraits(path)});
      file.hash = DigestReader(path).hash();
    }
    return std::pair(pair, step);
  }

  void leave(const GroupRow& row, const FileError& fault) {
    // Each further file would be copied in vain.
    if (fault.systemCode() == ENOSPC || fault.systemCode() == EDQUOT) throw fault;
    complain(fmt::format("{}: not {}: {}", row.path, linking_ ? "linked" : "moved",
                         fault.path() == row.path ? fault.cause() : fault.what()));
  }

  void takeSpare(const GroupRow& row) {
    std::optional<std::pair<VettedPair, TidyStep>> prepared;
    try {
      prepared = prepare(row);
    } catch (const FileError& fault) {
      leave(row, fault);
    }
    if (!prepared) return;
    const VettedPair& pair = prepared->first;
    const TidyStep& step = prepared->second;
    const auto before = [&] {
      for (const LibraryFile* file : {&pair.spare, &pair.kept}) {
        if (DigestReader(file->path).stamp() != file->stamp)
          throw FileError(file->path, "it changed meanwhile");
      }
    };
    const auto after = [&] { requireStillThere(pair.kept, row.path); };
    if (const auto fault = journal_ ? takeStep(*journal_, step, before, after) : std::nullopt)
      return leave(row, *fault);
    note(pair, step);
  }

  void note(const VettedPair& pair, const TidyStep& step) {
    ++spares_;
    unproved_ += !pair.proved;
    bytes_ += pair.spare.stamp.size;
    for (const RecordedFile& file : step.files) {
      const bool is_spare = &file == step.files.data();
      sidecars_.noteMoved(file.path);
      result_.deeds.push_back({linking_ ? "link" : "move", file.path, is_spare ? step.kept : "",
                               !is_spare     ? "it is a sidecar"
                               : pair.proved ? "it is redundant"
                                             : "you dropped it; MICC would keep it"});
    }
  }

  std::string summary() const {
    const std::string files = fmt::format("{}, {}", counted(spares_, "file"), roundedBytes(bytes_));
    if (!journal_) return fmt::format("would {} {}; nothing was changed", linking_ ? "link" : "move", files);
    return fmt::format("{} {}; the journal for --undo is {}", linking_ ? "linked" : "moved", files,
                       journal_->path());
  }

  const Decisions& decisions_;
  const TidyOptions& options_;
  const bool linking_;
  const std::string folder_;
  LibraryWriter writer_;
  Vetter vetter_;
  SidecarChooser sidecars_;
  std::optional<Journal> journal_;  // none in a dry run
  std::set<std::string> done_before_;
  TidyResult result_;
  size_t spares_ = 0;
  size_t unproved_ = 0;
  int64_t bytes_ = 0;
};

// Returns how many of the videos the library no longer has.
size_t reportUndoing(const std::string& library, const std::vector<TidyStep>& steps, IfLocked if_locked) {
  if (!LibraryFolder{library}.exists()) return 0;
  LibraryWriter writer(library, if_locked);
  size_t unknown = 0;
  for (const TidyStep& step : steps) unknown += !reportStepPutBack(step, writer.catalogue());
  writer.commit();
  return unknown;
}

}  // namespace

TidyResult tidyUp(const Decisions& decisions, const TidyOptions& options) {
  return TidyRun(decisions, options).run();
}

TidyResult undoTidying(const std::string& path, const TidyOptions& options) {
  TidyResult result;
  std::map<std::string, std::vector<TidyStep>> by_library;
  {
    // The files come first, and need no library. This lock is also given up before a library's is waited for.
    std::error_code unknown;
    Journal journal(
        std::filesystem::is_directory(path, unknown) ? path + '/' + std::string(kJournalName) : path, false);
    Progress progress("files", static_cast<double>(journal.steps().size()));
    for (size_t number = journal.steps().size(); number-- > 0; progress.advance()) {
      const TidyStep& step = journal.steps()[number];
      if (step.state == StepState::kPutBack) continue;
      if (const auto fault = options.dry_run ? std::nullopt : putStepBack(journal, number)) {
        report(fault->what());
        result.some_left = true;
        continue;
      }
      for (const RecordedFile& file : step.files)
        result.deeds.push_back(
            {"restore", file.path, "", step.action == TidyAction::kMove ? "it was moved" : "it was linked"});
      if (!options.dry_run)
        by_library[options.library.empty() ? step.library : options.library].push_back(step);
    }
    journal.sync();
  }
  size_t unknown = 0;
  for (const auto& [library, steps] : by_library) unknown += reportUndoing(library, steps, options.if_locked);
  result.summary = (options.dry_run ? "would put back " : "put back ") + counted(result.deeds.size(), "file");
  if (unknown > 0) result.summary += fmt::format("; micc-index will read {} of them again", unknown);
  return result;
}

}  // namespace micc
