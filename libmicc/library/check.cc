#include "libmicc/library/check.h"

#include <algorithm>
#include <cerrno>
#include <map>
#include <set>

#include "libmicc/library/replica_check.h"

namespace micc {
namespace {

// A library as it was at one moment, with what is wrong with it.
class Inspection {
 public:
  // Opens the files, so that a writer cannot take them away while read() is at work.
  explicit Inspection(LibraryFolder folder) : folder_(std::move(folder)) {
    attempt([&] { openCatalogue(folder_.catalogue()); });
    attempt([&] { openCatalogue(folder_.spareCatalogue()); });
    if (!catalogue_) return;
    for (const SegmentRow& row : catalogue_->segments()) {
      if (!row.copies && !attempt([&] { segments_.emplace(row.id, folder_.openSegment(row, settings_)); })) {
        lost_segments_.push_back(row.id);
      }
    }
  }

  Damage read() {
    if (!catalogue_) return {faults_, videosInAnySegment()};
    vocabulary_lost_ = !attempt([&] { folder_.openVocabulary(settings_); });
    for (const auto& segment : segments_) {
      if (!attempt([&] { segment.second.check(); })) lost_segments_.push_back(segment.first);
    }
    const ReplicaCheck& replicas = replicas_.emplace(folder_, *catalogue_);
    faults_.insert(faults_.end(), replicas.faults().begin(), replicas.faults().end());
    std::ranges::copy(replicas.lostSegments(), std::back_inserter(lost_segments_));
    std::vector<std::string> videos;
    for (const NameRow& name : lostNames()) videos.push_back(name.path);
    std::ranges::sort(videos);
    return {faults_, videos};
  }

  // Only after read(), and under the lock.
  void repair(FileHandle lock) const {
    for (const FileError& fault : faults_) {
      // A lack of memory or of permission says nothing against the file.
      if (!std::set{0, ENOENT, EIO}.contains(fault.systemCode())) throw FileError(fault);
    }
    if (!catalogue_) {
      throw FileError(folder_.path,
                      "both catalogues are damaged; remove the library and index the videos again");
    }
    if (vocabulary_lost_) restoreVocabulary();
    Catalogue(folder_, sound_path_).commit(true);
    LibraryWriter writer(folder_, std::move(lock));
    for (const NameRow& name : lostNames()) {
      writer.catalogue().putName({name.path, name.stamp, kNoContent, Status::kFailed, Retry::kAlways,
                                  "its part of the library was damaged; index it again"});
    }
    writer.commit();
    if (replicas_ && !replicas_->faults().empty()) replicas_->repair(writer);
  }

  bool foundFaults() const { return !faults_.empty(); }
  bool foundFaultsOnNodes() const { return replicas_ && !replicas_->faults().empty(); }

 private:
  template <typename Action>
  bool attempt(Action action) {
    try {
      action();
      return true;
    } catch (const FileError& fault) {
      if (fault.systemCode() == ENOTSUP) throw;  // a later release wrote it, which is no damage
      faults_.push_back(fault);
      return false;
    }
  }

  // Keeps the first that is sound.
  void openCatalogue(const std::string& path) {
    auto catalogue = std::make_unique<Catalogue>(path);
    catalogue->check();
    if (catalogue_) return;
    settings_ = catalogue->settings();
    sound_path_ = path;
    catalogue_ = std::move(catalogue);
  }

  std::vector<NameRow> lostNames() const {
    std::vector<NameRow> names;
    for (const SegmentRow& segment : catalogue_->segments()) {
      if (std::ranges::count(lost_segments_, segment.id) == 0) continue;
      for (const ContentId content : catalogue_->contentsOf(segment)) {
        if (content != kNoContent) std::ranges::move(catalogue_->namesOf(content), std::back_inserter(names));
      }
    }
    return names;
  }

  // Under the names that they had when they were indexed.
  std::vector<std::string> videosInAnySegment() {
    std::set<std::string> videos;
    for (const std::string& name : namesIn(folder_.segments())) {
      attempt([&] {
        for (const Index& index : Index::open(folder_.segments() + "/" + name)) {
          for (uint32_t video = 0; video < index.videoCount(); ++video)
            videos.insert(index.video(video).entry.path);
        }
      });
    }
    videos.erase("");  // those from exports
    return {videos.begin(), videos.end()};
  }

  void restoreVocabulary() const {
    const Vocabulary built_in = builtInVocabulary();
    if (built_in.identity() != settings_.vocabulary) {
      throw FileError(folder_.vocabulary(),
                      "damaged; replace it with the vocabulary that the library was made with");
    }
    folder_.storeVocabulary(built_in);
  }

  LibraryFolder folder_;
  std::string sound_path_;
  std::unique_ptr<Catalogue> catalogue_;
  IndexSettings settings_;
  std::map<int64_t, Index> segments_;
  std::optional<ReplicaCheck> replicas_;
  std::vector<FileError> faults_;
  std::vector<int64_t> lost_segments_;
  bool vocabulary_lost_ = false;
};

}  // namespace

Damage checkLibrary(const std::string& folder) {
  const LibraryFolder files{folder};
  files.requireExisting();
  for (int tries = 3;;) {
    const std::optional<FileStamp> before = stampOf(files.catalogue());
    Inspection inspection(files);
    if (inspection.foundFaults() && stampOf(files.catalogue()) != before) continue;
    // Nodes are asked only now, when a writer may have removed what they had.
    Damage damage = inspection.read();
    if (!inspection.foundFaultsOnNodes() || stampOf(files.catalogue()) == before || --tries == 0)
      return damage;
  }
}

Damage repairLibrary(const std::string& folder, IfLocked if_locked) {
  const LibraryFolder files{folder};
  files.requireExisting();
  FileHandle lock = lockForWriting(files, if_locked);
  Inspection inspection(files);
  Damage damage = inspection.read();
  if (inspection.foundFaults()) inspection.repair(std::move(lock));
  return damage;
}

}  // namespace micc
