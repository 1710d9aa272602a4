#include "libmicc/library/recognise.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <set>
#include <tuple>
#include <utility>

#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/library/digest.h"

namespace micc {
namespace {

// Hashing a backup drive takes hours, so it too is committed as it goes.
constexpr auto kHashingCommitInterval = std::chrono::seconds(30);

class Recogniser {
 public:
  Recogniser(const std::vector<Arrival>& files, const Catalogue& catalogue) : catalogue_(catalogue) {
    for (const Arrival& file : files) ++files_of_size_[file.stamp.size];
  }

  // Thread-safe. Leaves a file that cannot be read to the worker, which will say why.
  std::optional<ContentId> recognise(Arrival& file) {
    if (wasRemounted(file)) return file.before.value().content;
    const int64_t size = file.stamp.size;
    if (files_of_size_.at(size) == 1 && !catalogue_.hasContent(size)) {
      return std::nullopt;
    }
    try {
      const DigestReader reader(file.names[0]);
      if (!reader.stamp().sameSizeAndTime(file.stamp)) return std::nullopt;
      const uint64_t sample = file.sample ? *file.sample : reader.sample();
      file.sample = sample;
      if (const auto former = catalogue_.formerContent(file.names[0], file.stamp, sample)) return former;
      if (!catalogue_.hasContent(size, sample)) {
        return std::nullopt;
      }
      const ContentHash hash = file.hash ? *file.hash : reader.hash();
      reader.requireUnchanged();
      file.hash = hash;
      if (const auto known = catalogue_.findContent(size, {sample, hash})) return known;
      for (const ContentId sketch : catalogue_.unhashedContents(size, sample)) {
        if (hashOfSketch(sketch, file) == hash) return sketch;
      }
      return std::nullopt;
    } catch (const FileError&) {
      return std::nullopt;
    }
  }

  void recordHashes(Recorder& recorder) {
    for (const auto& [content, late] : std::exchange(late_hashes_, {})) {
      if (late.hash) recorder.recordHash(content, *late.hash);
    }
  }

 private:
  struct LateHash {
    std::once_flag read;
    std::optional<ContentHash> hash;
  };

  // For a sketch that has the size and the sample of `file`. Nullopt if there is no telling.
  std::optional<ContentHash> hashOfSketch(ContentId sketch, const Arrival& file) {
    std::unique_lock lock(mutex_);
    LateHash& late = late_hashes_[sketch];
    lock.unlock();
    std::call_once(late.read, [&] {
      const std::vector<NameRow> names = catalogue_.namesOf(sketch);
      const auto hasMovedHere = [&](const NameRow& name) {
        return name.stamp.sameSizeAndTime(file.stamp) && isMissing(name.path) && driveIsPresent(name);
      };
      if (std::ranges::all_of(names, hasMovedHere)) late.hash = file.hash;
      for (const NameRow& name : names) {
        if (!late.hash) late.hash = hashIfAsRecorded(name, file.sample);
      }
    });
    return late.hash;
  }

  static std::optional<ContentHash> hashIfAsRecorded(const NameRow& name, std::optional<uint64_t> sample) {
    try {
      const DigestReader reader(name.path);
      if (!reader.stamp().sameSizeAndTime(name.stamp) || reader.sample() != sample) return std::nullopt;
      const ContentHash hash = reader.hash();
      reader.requireUnchanged();
      return hash;
    } catch (const FileError&) {
      return std::nullopt;
    }
  }

  // Nothing differs but the device's number, or a name has been added.
  static bool wasRemounted(const Arrival& file) {
    if (!file.before || file.before->content == kNoContent) return false;
    const FileStamp& before = file.before->stamp;
    // Where times are whole seconds, two files can well have the same.
    const bool exact_times = before.changed_ns % 1'000'000'000 != 0;
    const bool same_inode = before.inode == file.stamp.inode;
    return before.sameSizeAndTime(file.stamp) && before.changed_ns == file.stamp.changed_ns && exact_times &&
           same_inode;
  }

  const Catalogue& catalogue_;
  std::map<int64_t, size_t> files_of_size_;
  std::mutex mutex_;  // guards the next
  std::map<ContentId, LateHash> late_hashes_;
};

}  // namespace

std::vector<Arrival> recordKnown(std::vector<Arrival> files, const Catalogue& catalogue, Recorder& recorder) {
  Recogniser recogniser(files, catalogue);
  Progress progress("files compared", files.size());
  std::vector<Arrival> unknown;
  for (size_t next = 0; next < files.size();) {
    const auto commit_time = std::chrono::steady_clock::now() + kHashingCommitInterval;
    // Recorded only afterwards, so that files which have swapped names still find their old rows.
    std::vector<std::pair<Arrival*, ContentId>> known;
    pipeline(
        [&] {
          const bool more = next < files.size() && std::chrono::steady_clock::now() < commit_time;
          return more ? std::optional(&files[next++]) : std::nullopt;
        },
        [&](Arrival* file) { return std::pair(file, recogniser.recognise(*file)); },
        [&](const std::pair<Arrival*, std::optional<ContentId>>& result) {
          progress.advance();
          const auto& [file, content] = result;
          if (content) {
            known.emplace_back(file, *content);
          } else {
            unknown.push_back(std::move(*file));
          }
        });
    recogniser.recordHashes(recorder);
    for (const auto& [file, content] : known) recorder.recordCopy(*file, content);
    if (next < files.size()) recorder.commit();
  }
  return unknown;
}

std::vector<Arrival> takePossibleCopies(std::vector<Arrival>& files) {
  std::set<std::tuple<int64_t, uint64_t, std::optional<ContentHash>>> seen;
  std::vector<Arrival> copies;
  for (Arrival& file : std::exchange(files, {})) {
    const bool is_first = !file.sample || seen.emplace(file.stamp.size, *file.sample, file.hash).second;
    (is_first ? files : copies).push_back(std::move(file));
  }
  return copies;
}

}  // namespace micc
