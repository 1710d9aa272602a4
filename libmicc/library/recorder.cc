#include "libmicc/library/recorder.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "libmicc/library/sketch.h"

namespace micc {
namespace {

// Whether the user has heard of this before, and did not ask again.
bool isOldNews(const Arrival& file, Status status, const std::string& cause) {
  return !file.named && file.before && file.before->stamp.sameSizeAndTime(file.stamp) &&
         file.before->status == status && file.before->cause == cause;
}

}  // namespace

bool driveIsPresent(const NameRow& name) {
  std::filesystem::path folder = name.path;
  while (folder.has_relative_path()) {
    folder = folder.parent_path();
    if (const std::optional<FileStamp> stamp = stampOf(folder)) return stamp->device == name.stamp.device;
  }
  return false;
}

void Recorder::recordCopy(const Arrival& file, ContentId content) {
  const ContentRow stored = catalogue_.content(content).value_or(ContentRow());
  const NameRow row{"", file.stamp, content, stored.status, Retry::kNever, stored.cause};
  // Nor is it news if it only has a new name.
  const bool known = catalogue_.hasInode(content, file.stamp);
  if (file.named || !(known || isOldNews(file, row.status, row.cause)))
    tell(file.shown_name, row.status, row.cause);
  writeNames(file, row);
}

void Recorder::recordBatch(const Batch& batch, std::span<const Arrival> files) {
  const int64_t videos = batch.videos();
  int64_t segment_id = 0;
  if (videos > 0 && batch.copies) {
    segment_id = catalogue_.addSegment(videos, *batch.copies);
  } else if (videos > 0) {
    openSegmentFile(batch.segment, videos, writer_.settings()).check();
    segment_id = writer_.addSegment(batch.segment, videos);
  }
  uint32_t next_video = 0;
  for (const auto& [number, outcome] : batch.outcomes) {
    const Arrival* file = &files[number];
    if (!outcome.isStored()) {
      recordFailure(*file, outcome);
      continue;
    }
    const uint32_t video = next_video++;
    if (!file->may_be_sound && outcome.is_sound_alone) {
      recordFailure(*file, {Status::kNotVideo, Retry::kNever, kOnlySound});
      continue;
    }
    ContentRow row{segment_id, video, outcome.stamp.size, outcome.digest, outcome.status, outcome.cause};
    const bool as_found = outcome.stamp.sameSizeAndTime(file->stamp);
    if (isSketch(row))
      row.digest.hash = file->hash && as_found ? *file->hash : standInHash(file->names[0], outcome.stamp);
    const ContentId content = storeContent(row, as_found ? file->sketch : kNoContent);
    row = catalogue_.content(content).value();
    tell(file->shown_name, row.status, row.cause);
    writeNames(*file, {"", outcome.stamp, content, row.status, Retry::kNever, row.cause});
  }
}

// `sketch` is what the file is taken to hold, if anything.
ContentId Recorder::storeContent(const ContentRow& row, ContentId sketch) {
  std::optional<ContentId> content = catalogue_.findContent(row.size, row.digest);
  if (!content && std::ranges::count(catalogue_.unhashedContents(row.size, row.digest.sample), sketch) > 0)
    content = sketch;
  if (!content) return catalogue_.addContent(row);
  if (!isSketch(row) && isSketch(catalogue_.content(*content).value())) catalogue_.fillIn(*content, row);
  return *content;
}

void Recorder::recordFailure(const Arrival& file, FileOutcome outcome) {
  const bool passing = outcome.retry == Retry::kAlways;
  const bool was_indexed = file.before && file.before->content != kNoContent;
  if (!passing && isOldNews(file, outcome.status, outcome.cause)) {
    outcome.retry = Retry::kNever;
  } else if (outcome.status != Status::kNotVideo || file.named || was_indexed) {
    tell(file.shown_name, outcome.status, outcome.cause);
  }
  // Nothing could be tried again, and a failed download must not replace the video of that name.
  if (file.piped_name) return;
  // A drive that goes in the middle of a run, or a lost permission, is no reason to forget a video.
  if (passing && was_indexed && (file.before->stamp.sameSizeAndTime(file.stamp) || !stampOf(file.names[0])))
    return;
  writeNames(file, {"", file.stamp, kNoContent, outcome.status, outcome.retry, outcome.cause});
}

void Recorder::recordProblem(const FileError& problem, bool named) {
  // A dangling link is like a broken file, or like an offline one if it once led to a video.
  if (!named && isSymbolicLink(problem.path())) {
    const std::string path = libraryPath(problem.path());
    if (catalogue_.name(path)) return;
    catalogue_.putName({path, {}, kNoContent, Status::kFailed, Retry::kAlways, problem.cause()});
  }
  tell(problem.path(), Status::kFailed, problem.cause());
}

void Recorder::tell(const std::string& shown_name, Status status, const std::string& cause) {
  if (status == Status::kIndexed) return;
  report(shown_name + (status == Status::kPartial ? ": indexed in part: " : ": ") + cause);
  if (status != Status::kNoPicture) some_unreadable_ = true;
}

void Recorder::writeNames(const Arrival& file, NameRow row) {
  if (file.piped_name) {
    row.path = *file.piped_name;
    row.stamp = {.size = row.stamp.size, .modified_ns = row.stamp.modified_ns};
    return catalogue_.putName(row);
  }
  bool new_name = false;
  for (const std::string& name : file.names) {
    new_name |= !catalogue_.name(name);
    row.path = name;
    catalogue_.putName(row);
    // If the file was replaced after the walk, its other names may lead elsewhere.
    if (!row.stamp.sameInode(file.stamp)) break;
  }
  sightings_[row.content].emplace(row.stamp.modified_ns, Sighting{row.stamp, new_name, file.names[0]});
}

// A missing name goes if its inode has been seen under another. It also goes if, with its drive present,
// the same bytes have turned up under a new name with the same time, as after a move to another drive.
void Recorder::dropOldNames(ContentId content, const std::multimap<int64_t, Sighting>& sightings) {
  for (const NameRow& name : catalogue_.namesOf(content)) {
    const auto [first, last] = sightings.equal_range(name.stamp.modified_ns);
    const auto wasSeen = [&](const auto& entry) { return entry.second.first_name == name.path; };
    if (first == last || name.stamp.inode == 0 || std::any_of(first, last, wasSeen) || !isMissing(name.path))
      continue;
    const bool drive_is_present = driveIsPresent(name);
    const auto tookItsPlace = [&](const auto& entry) {
      const Sighting& seen = entry.second;
      return seen.stamp.size == name.stamp.size &&
             (seen.stamp.sameInode(name.stamp) || (seen.new_name && drive_is_present));
    };
    if (std::any_of(first, last, tookItsPlace)) catalogue_.dropName(name.path);
  }
}

void Recorder::commit() {
  for (const auto& [content, sightings] : std::exchange(sightings_, {})) dropOldNames(content, sightings);
  writer_.commit();
}

}  // namespace micc
