// What a report shows, as read from a table of matches or of groups.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libmicc/dups/group_row.h"
#include "libmicc/dups/held_folders.h"
#include "libmicc/io/file.h"
#include "libmicc/search/match.h"
#include "libmicc/video/video.h"

namespace micc {

struct SheetFile {
  std::string path;
  VideoFacts facts = {};  // as far as they are known
  int64_t bytes = 0;
  bool present = false;
  std::optional<ContentHash> hash = {};
  std::string label = {};
};

struct SheetStretch {
  Span beside;
  Span own;
};

// One moment in two files. Files and pictures are numbers in the sheet's lists.
struct SheetMoment {
  size_t beside = 0;
  size_t own = 0;
};

// One file beside another.
struct SheetRow {
  size_t file = 0;
  size_t beside = 0;
  bool redundant = false;
  UserChoice choice = UserChoice::kNone;
  std::string reason = {};
  std::string relation = {};
  std::string edits = {};
  std::optional<double> score = {};
  int64_t freed = 0;
  std::vector<SheetStretch> stretches = {};
  std::optional<double> differs_at = {};  // the second of its own time that the reason names
  std::vector<SheetMoment> moments = {};  // the first is the one on the card
  std::string by = {};
};

// A group under its first kept file, or a query with its references.
struct SheetCard {
  std::string label;
  SheetRow head;
  std::vector<SheetRow> rows;
};

struct SheetPicture {
  double time = 0;
  std::string jpeg;    // empty if none could be had
  bool sound = false;  // it shows the sound around that time
};

struct SheetFolder {
  HeldFolder held;
  std::vector<size_t> files;
};

struct Sheet {
  bool of_groups = false;
  std::vector<SheetFile> files;
  std::vector<SheetCard> cards;
  std::vector<SheetPicture> pictures;
  std::vector<SheetFolder> folders = {};
};

// From the table of micc-query or micc-dups. Opens no other file.
Sheet readSheet(Input& input);

// Looks at the disk for the folders that others hold entirely.
void findSheetFolders(Sheet& sheet);

}  // namespace micc
