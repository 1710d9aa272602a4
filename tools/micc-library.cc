#include <fmt/core.h>

#include "libmicc/library/check.h"
#include "libmicc/library/compact.h"
#include "libmicc/library/edit.h"
#include "libmicc/library/labels.h"
#include "libmicc/library/listing.h"
#include "libmicc/library/scatter.h"
#include "libmicc/library/sharing.h"
#include "tools/cluster_options.h"
#include "tools/library_options.h"

using namespace micc;

namespace {

struct Arguments {
  std::vector<std::string> paths;
  std::vector<std::string> statuses;
  std::string first;
  std::string second;
  std::string under;
  bool hashes = false;
  bool ignored = false;
  bool undo = false;
  bool repair = false;
  bool no_wait = false;
  ClusterOptions cluster;

  IfLocked ifLocked() const { return no_wait ? IfLocked::kFail : IfLocked::kWait; }

  Selection selection() const {
    Selection selected{paths};
    for (const std::string& name : statuses) selected.statuses.push_back(statusNamed(name));
    return selected;
  }
};

void takeArguments(Command& command, Arguments& arguments) {
  const auto takeStatuses = [&] {
    command.texts(
        "--status", arguments.statuses, "STATUS",
        "Only indexed, partial, no-picture, failed, not-video, offline or changed; may be repeated");
  };
  const auto takeSelection = [&] {
    command.texts("PATH", arguments.paths, "", "Files, or folders with all below them");
    takeStatuses();
  };
  const auto takePair = [&](const std::string& first, const std::string& second, const std::string& help) {
    command.text(first, arguments.first, "", help);
    command.text(second, arguments.second, "", help);
    command.require(first);
    command.require(second);
  };
  command.takeFormat();
  command.flag("--no-wait", arguments.no_wait, "Fail if another process is changing the library");
  takeNodeOptions(command, arguments.cluster);

  command.subcommand("list", "List files with their statuses");
  takeSelection();
  command.flag("--ignored", arguments.ignored, "List the ignored pairs instead");
  command.subcommand("forget", "Take files out of the library; the videos are not touched");
  takeSelection();
  command.subcommand("relocate", "Record that what was at OLD is now at NEW");
  takePair("OLD", "NEW", "A folder or a file");
  command.subcommand("ignore", "Never report two files as copies of each other");
  takePair("FIRST", "SECOND", "An indexed file");
  command.flag("--undo", arguments.undo, "Report them again");
  command.subcommand("keep", "Never call a file redundant");
  command.text("FILE", arguments.first, "", "An indexed file");
  command.require("FILE");
  command.flag("--undo", arguments.undo, "Judge it like any other again");
  command.subcommand("label", "Attach your own ids to files, for the column label");
  command.text("TABLE", arguments.first, "", "With the columns path and label; - is stdin");
  command.require("TABLE");
  command.subcommand("export", "Write videos as one file for someone else; it holds small pictures of them");
  command.takeInputs("PATH", "Files, or folders with all below them; default: the whole library");
  takeStatuses();
  command.flag("--hashes", arguments.hashes, "Leave out the labels too");
  command.takeOutput();
  command.subcommand("merge", "Add exports or other libraries to this one");
  command.texts("SOURCE", arguments.paths, "", "An export, or a library's folder");
  command.require("SOURCE");
  command.text("--under", arguments.under, "NAME", "Call the videos of exports NAME/LABEL");
  command.subcommand("compact", "Merge the segments, and free the space of forgotten videos");
  command.subcommand("scatter", "Move the segments onto the nodes, and keep new ones there");
  command.number("--replicas", arguments.cluster.replicas, 1, kMaxNodes, "How many nodes get each segment");
  command.subcommand("gather", "Bring the segments back from the nodes");
  command.subcommand("check", "Look for damage, and list the videos to index again");
  command.flag("--repair", arguments.repair, "Restore what has another copy; drop the rest, for micc-index");
}

void list(const std::string& folder, const Arguments& arguments, TableFormat format) {
  const Selection selection = arguments.selection();
  const Library library(folder);
  Output output("-");
  arguments.ignored ? listIgnoredPairs(library, output, format)
                    : listFiles(library, selection, output, format);
  output.commit();
}

Outcome label(const std::string& folder, const Arguments& arguments) {
  Input table(arguments.first);
  LibraryWriter writer(folder, arguments.ifLocked());
  return labelFiles(writer, table) > 0 ? Outcome::kSomeUnreadable : Outcome::kDone;
}

void exportChosen(const Command& command, const std::string& folder, const Arguments& arguments) {
  Selection selection = arguments.selection();
  selection.paths = command.inputs();
  if (command.given("--files-from") && selection.paths.empty())
    throw std::runtime_error("the list of files is empty, so nothing is exported");
  Output output(command.output());
  exportVideos(Library(folder), selection, !arguments.hashes, output);
  output.commit();
}

Outcome check(const std::string& folder, const Arguments& arguments, TableFormat format) {
  const Damage damage = arguments.repair ? repairLibrary(folder, arguments.ifLocked()) : checkLibrary(folder);
  if (damage.faults.empty()) return Outcome::kDone;
  for (const FileError& fault : damage.faults) report(fault.what());
  Output output("-");
  TableWriter table(output, format, {"path"});
  for (const std::string& video : damage.videos) table.row({video});
  table.finish();
  output.commit();
  report(fmt::format("{}: {}; videos to give to micc-index{}: {}", folder,
                     arguments.repair ? "repaired" : "damaged: run `micc-library check --repair`",
                     arguments.repair ? "" : " after that", damage.videos.size()));
  return arguments.repair ? Outcome::kDone : Outcome::kFailed;
}

void change(const Command& command, const std::string& folder, const Arguments& arguments) {
  const Selection selection = arguments.selection();
  if (command.given("forget") && selection.paths.empty() && selection.statuses.empty()) {
    throw UsageError("say what to forget: a PATH, a --status, or both");
  }
  LibraryWriter writer(folder, arguments.ifLocked());
  if (command.given("forget")) forgetFiles(writer, selection);
  if (command.given("relocate")) relocateFiles(writer, arguments.first, arguments.second);
  if (command.given("ignore"))
    (arguments.undo ? unignorePair : ignorePair)(writer, arguments.first, arguments.second);
  if (command.given("keep")) chooseFile(writer, arguments.first, !arguments.undo);
  if (command.given("scatter"))
    scatterLibrary(writer, command.given("--replicas") ? arguments.cluster.replicas : 0);
  if (command.given("gather")) gatherLibrary(writer);
  if (command.given("compact")) {
    mergeSegments(writer, MergeEffort::kFull);
    writer.commit(true);
  }
}

}  // namespace

int main(int argc, char** argv) {
  Command command("micc-library", "Lists, edits, shares and checks a library. It never touches a video.",
                  "micc-library list -l lib --status failed");
  LibraryOption library(command);
  Arguments arguments;
  takeArguments(command, arguments);
  return command.run(argc, argv, [&] {
    useNodes(arguments.cluster);
    if (command.given("check")) return check(library.folder(), arguments, command.format());
    if (command.given("label")) return label(library.folder(), arguments);
    if (command.given("list")) {
      list(library.folder(), arguments, command.format());
    } else if (command.given("export")) {
      exportChosen(command, library.folder(), arguments);
    } else if (command.given("merge")) {
      mergeIntoLibrary(library.folder(), arguments.paths, arguments.under, arguments.ifLocked());
    } else {
      change(command, library.folder(), arguments);
    }
    return Outcome::kDone;
  });
}
