#include "libmicc/tidy/vetting.h"
#include "libmicc/cluster/hosted_name.h"

#include <algorithm>

#include "libmicc/io/error.h"
#include "libmicc/library/digest.h"
#include "libmicc/library/selection.h"
#include "libmicc/proof/proof.h"
#include "proto/proof.pb.h"

namespace micc {
namespace {

constexpr const char* kChangedSinceTable = "it has changed since the table was made; run micc-dups again";

bool isProvedRedundant(const Catalogue& catalogue, ContentId spare, ContentId kept) {
  proto::ProofRecord record;
  return spare == kept || (record.ParseFromString(catalogue.proof(spare, kept, kProofVersion).value_or("")) &&
                           record.has_whole() && fromProto(record.whole()).losesNothing());
}

// Not even the user's choice outweighs these.
std::string obstacleInItself(const PlacedFile& spare) {
  if (spare.is_link) return "it is a symbolic link";
  if (spare.linked_to) return "a symbolic link leads to it";
  // It is being written, or is part of an archive, a snapshot or a version store.
  return spare.place.transient.empty() ? "" : spare.place.bound;
}

}  // namespace

ContentHash Vetter::hashOf(ContentId content) const {
  return catalogue_.content(content).value_or(ContentRow()).digest.hash;
}

NameRow Vetter::indexedName(const std::string& path) const {
  const std::optional<NameRow> name = catalogue_.name(path);
  if (!name || name->content == kNoContent)
    throw FileError(path, isMissing(path) ? "there is no such file"
                                          : "it is not in this library; run micc-dups again, or give -l");
  const GroupRow* row = decisions_.find(path);
  if (row && row->hash && row->hash != hashOf(name->content)) throw FileError(path, kChangedSinceTable);
  return *name;
}

bool Vetter::hasKeptTwin(const GroupRow& row) const {
  const ContentId content = indexedName(row.path).content;
  bool found = false;
  decisions_.visitKeptBeside(row, [&](const std::string& path) {
    return found = catalogue_.name(path).value_or(NameRow()).content == content;
  });
  return found;
}

PlacedFile Vetter::place(const std::string& path) {
  if (splitHostedName(path))
    throw FileError(path, "it is on a node, and micc-tidy works on this machine alone");
  LibraryFile file = asFoundOnDisk(indexedName(path));
  if (file.status == Status::kOffline) throw FileError(path, "it is not there now");
  if (file.status == Status::kChanged) throw FileError(path, kChangedSinceTable);
  const auto [known, is_new] = links_.try_emplace(file.content);
  for (LibraryFile& joined : joinNames(is_new ? catalogue_.namesOf(file.content) : std::vector<NameRow>())) {
    joined.other_names.push_back(joined.path);
    for (const std::string& name : joined.other_names) known->second[name] = joined.other_names;
  }
  file.other_names = known->second[path];
  std::erase(file.other_names, path);
  return placeFiles({file}, {}, places_).at(0);
}

void Vetter::requireIndexedBytes(const LibraryFile& file) {
  if (catalogue_.isProven(file)) return;
  if (DigestReader(file.path).hash() != hashOf(file.content) || stampOf(file.path) != file.stamp)
    throw FileError(file.path, "its bytes are not those that were indexed");
  catalogue_.setProven(file);
}

std::string Vetter::obstacleToAdvice(const PlacedFile& spare, const PlacedFile& kept) const {
  if (catalogue_.isChosen(spare.file)) return "you chose to keep it";
  if (!isProvedRedundant(catalogue_, spare.file.content, kept.file.content))
    return "it has not been proved redundant to " + kept.file.path + "; run micc-dups again";
  return placeObstacle(spare.place, kept.place, spare.file.content == kept.file.content);
}

std::string Vetter::obstacleToChoice(const PlacedFile& spare, const PlacedFile& kept) const {
  for (const PlacedFile* one : {&spare, &kept}) {
    const GroupRow* row = decisions_.find(one->file.path);
    if (!row || !row->hash)
      return "it is not proved redundant, and the table has no hash for " + one->file.path;
  }
  const auto shareGroup = [&](bool overlaps) {
    const std::vector<int64_t> own = catalogue_.groupsOf(hashOf(spare.file.content), overlaps);
    return std::ranges::find_first_of(own, catalogue_.groupsOf(hashOf(kept.file.content), overlaps)) !=
           own.end();
  };
  if (!shareGroup(false) && !shareGroup(true)) return "micc-dups has not grouped it with " + kept.file.path;
  if (!kept.place.transient.empty()) return "the other copy is " + kept.place.transient;
  const bool doubtful = spare.file.content == kept.file.content && mayBeOneFile(spare.place, kept.place);
  return doubtful ? "it may be the same file as the kept one" : "";
}

VettedPair Vetter::vet(const GroupRow& row, bool only_twins) {
  const PlacedFile spare = place(row.path);
  std::string cause = obstacleInItself(spare);
  if (!cause.empty()) throw FileError(row.path, cause);
  std::optional<VettedPair> pair;
  const auto obstacleBeside = [&](const std::string& path) -> std::string {
    const PlacedFile kept = place(path);
    if (only_twins && kept.file.content != spare.file.content) return "its bytes are not those of " + path;
    const GroupRow* other = decisions_.find(path);
    if ((other && other->choice == UserChoice::kNotDuplicate) ||
        catalogue_.isIgnored(spare.file.content, kept.file.content))
      return "it is marked as no duplicate of " + path;
    std::string obstacle = obstacleToAdvice(spare, kept);
    const bool proved = obstacle.empty();
    if (!proved && row.choice == UserChoice::kDrop) obstacle = obstacleToChoice(spare, kept);
    if (!obstacle.empty()) return obstacle;
    requireIndexedBytes(kept.file);
    pair = {spare.file, kept.file, proved};
    return {};
  };
  decisions_.visitKeptBeside(row, [&](const std::string& path) {
    std::string obstacle;
    try {
      obstacle = obstacleBeside(path);
    } catch (const FileError& error) {
      obstacle = std::string("the kept file is in doubt: ") + error.what();
    }
    if (cause.empty()) cause = obstacle;
    return pair.has_value();
  });
  if (!pair) throw FileError(row.path, cause.empty() ? "the table keeps no other file of its group" : cause);
  requireIndexedBytes(spare.file);
  return *pair;
}

}  // namespace micc
