// What a library knows apart from its index files. All of MICC's SQL is in catalogue*.cc; the tables are in
// catalogue_schema.cc.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "libmicc/index/layout.h"
#include "libmicc/library/catalogue_rows.h"

namespace micc {

class Database;
struct LibraryFolder;

// The const methods are thread-safe, also beside one thread that changes it. Every failure is a FileError.
// Paths are as libraryPath() gives them.
class Catalogue {
 public:
  // Reads the commit that the catalogue file at `path` holds now. It takes no lock and writes nothing.
  explicit Catalogue(const std::string& path);
  // For the holder of the library's lock. `source` is its catalogue or its spare. An older schema is brought
  // up to date, which counts as a change.
  Catalogue(const LibraryFolder& home, const std::string& source);
  // The same for a new library.
  Catalogue(const LibraryFolder& home, const IndexSettings& settings);
  ~Catalogue();

  // Drops the contents that have lost their last name, with all that is known of them, and the segments that
  // have lost their last content. Then writes what has changed or, if `afresh`, everything.
  void commit(bool afresh = false);
  // Reads every page, and so finds any damage.
  void check() const;

  const IndexSettings& settings() const { return settings_; }

  // Oldest first.
  std::vector<SegmentRow> segments() const;
  int64_t addSegment(int64_t videos, int64_t bytes);
  int64_t addSegment(int64_t videos, const SegmentCopies& copies);
  void setHosts(int64_t segment, const std::vector<std::string>& hosts);
  // How many nodes are to have each segment; 0 if they stay in the library's folder.
  int replicas() const;
  void setReplicas(int replicas);
  // A random name, from the first time that there were replicas.
  std::string identity() const;

  std::optional<ContentRow> content(ContentId id) const;
  std::optional<ContentId> contentOfVideo(int64_t segment, uint32_t video) const;
  // For each video of the segment its content, or kNoContent if it has been dropped.
  std::vector<ContentId> contentsOf(const SegmentRow& segment) const;
  int64_t countContents(int64_t segment) const;
  // From the cheapest test to the only certain one.
  bool hasContent(int64_t size) const;
  bool hasContent(int64_t size, uint64_t sample) const;
  std::optional<ContentId> findContent(int64_t size, const Digest& digest) const;
  // It must get a name before the next commit.
  ContentId addContent(const ContentRow& content);
  void moveContent(ContentId id, int64_t segment, uint32_t video);
  // They become the videos of the segment, in order.
  void moveContents(const std::vector<ContentId>& ids, int64_t segment);

  // See sketch.h. In order.
  std::vector<ContentId> sketches() const;
  // Those with this size and sample that have a stand-in for their hash.
  std::vector<ContentId> unhashedContents(int64_t size, uint64_t sample) const;
  // What the user has said of the stand-in goes to the hash.
  void setHash(ContentId id, const ContentHash& hash);
  // The sketch keeps its id, and with that its names and labels.
  void fillIn(ContentId id, const ContentRow& content);

  std::optional<NameRow> name(const std::string& path) const;
  // As name(), but quicker for paths that come mostly in order. Nothing may be changed while it exists.
  using NameFinder = std::function<std::optional<NameRow>(const std::string& path)>;
  NameFinder nameFinder() const;
  // In order of path. Those of kNoContent are the files that failed.
  std::vector<NameRow> namesOf(ContentId content) const;
  // The names at or below `path`, in order, until `take` returns false. It must not change the catalogue.
  // "/" stands for all, also those that are no paths.
  void visitNames(const std::string& path, const std::function<bool(NameRow)>& take) const;
  // The content that was recorded for this path or this inode, with this size and time of modification.
  std::optional<ContentId> contentOfFile(const std::string& path, const FileStamp& stamp) const;
  // The content that this very file had before it was renamed, linked, or mounted as another device. Not a
  // partial one, since a damaged file may have been mended in place.
  std::optional<ContentId> formerContent(const std::string& path, const FileStamp& stamp,
                                         uint64_t sample) const;
  bool hasInode(ContentId content, const FileStamp& stamp) const;
  // Adds or replaces.
  void putName(const NameRow& name);
  void dropName(const std::string& path);

  std::optional<ArchiveRow> archive(const std::string& path) const;
  void putArchive(const std::string& path, const ArchiveRow& row);

  // A pair is ignored by its bytes, in either order. The paths are those that the user gave.
  bool isIgnored(ContentId first, ContentId second) const;
  std::vector<IgnoredPair> ignoredPairs() const;
  // Each pair in both orders.
  std::vector<std::pair<ContentId, ContentId>> ignoredContents() const;
  // Both must be names of contents.
  void ignore(const std::string& first, const std::string& second);
  void ignore(const IgnoredPair& pair);
  // By their bytes or by the listed paths. False if they were not ignored.
  bool unignore(const std::string& first, const std::string& second);

  // Whether this version of the search has looked for its copies. That is undone when one of them is dropped.
  bool isCompared(ContentId content, int version) const;
  // Drops what other versions found for it.
  void setCompared(ContentId content, int version);
  // The pairs that have had a search of their own, whatever it found.
  std::set<ContentPair> tried(int version) const;
  void setTried(ContentPair pair, int version);
  // Each replaces what any version found for the same query and reference.
  void addPairings(int version, const std::vector<PairingRow>& found);
  // So that it is compared again.
  void dropPairings(ContentId content);
  // Of ignored pairs too. In order of query, then of reference.
  std::vector<PairingRow> pairings(int version) const;

  // The record that this version of the close check made of whether `kept` holds all of `own`.
  std::optional<std::string> proof(ContentId own, ContentId kept, int version) const;
  // Replaces that of any version.
  void setProof(ContentId own, ContentId kept, int version, std::string_view record);

  // Whether the file at this path had all the bytes of its content when it had this very stamp. Where a stamp
  // could hide a change, that is remembered only by this object. Not thread-safe.
  bool isProven(const LibraryFile& file) const;
  void setProven(const LibraryFile& file);

  // The numbers of all the groups of copies, or of overlaps, that these bytes have been in. In order.
  std::vector<int64_t> groupsOf(const ContentHash& hash, bool overlaps) const;
  // The highest number so far, or 0.
  int64_t lastGroup() const;
  void addToGroup(const ContentHash& hash, int64_t number, bool overlaps);

  // The paths of the groups that micc-dups --new has printed, by a hash of each group's state.
  std::map<uint64_t, std::vector<std::string>> announcedGroups() const;
  // Without paths, forgets the state.
  void setAnnounced(uint64_t state, const std::vector<std::string>& paths);

  // Whether the user has said to keep this file. That holds after renaming, and not for its copies.
  bool isChosen(const LibraryFile& file) const;
  void setChosen(const LibraryFile& file, bool chosen);

  // The label that was given under this name or, failing that, to the same bytes under another. May be empty.
  std::string label(ContentId content, const std::string& path) const;
  void setLabel(const NameRow& name, const std::string& text);
  void dropLabel(const NameRow& name);

 private:
  void migrate(bool only_to_read);
  void readSettings();
  bool knowsOfNodes() const;
  std::optional<SegmentCopies> copiesOf(const SegmentRow& segment) const;

  std::unique_ptr<Database> database_;
  IndexSettings settings_;
  bool is_current_ = true;  // false if it is read in an older schema, which has no labels or choices
  std::vector<ContentId> lost_a_name_;  // since the last commit
  std::map<std::string, std::pair<ContentId, FileStamp>> proven_for_now_;
};

}  // namespace micc
