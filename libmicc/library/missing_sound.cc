#include "libmicc/library/missing_sound.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "libmicc/cluster/hosted_name.h"
#include "libmicc/io/progress.h"
#include "libmicc/library/compact.h"
#include "libmicc/library/sketch.h"
#include "libmicc/sound/fingerprint_files.h"

namespace micc {
namespace {

struct UnheardVideo {
  ContentId content;
  uint32_t video;  // in its segment
  NameRow name;
};

bool isAsRecorded(const NameRow& name) {
  if (splitHostedName(name.path)) return false;
  const std::optional<FileStamp> now = stampOf(name.path);
  return now && now->sameSizeAndTime(name.stamp);
}

// Those that can be read now, and have not been tried.
std::vector<UnheardVideo> unheardIn(const Index& index, const SegmentRow& segment, const Catalogue& catalogue,
                                    const std::set<ContentId>& tried) {
  std::vector<UnheardVideo> videos;
  for (const uint32_t video : index.unheardVideos()) {
    const std::optional<ContentId> content = catalogue.contentOfVideo(segment.id, video);
    if (!content || tried.contains(*content)) continue;
    const std::vector<NameRow> names = catalogue.namesOf(*content);
    const auto present = std::ranges::find_if(names, isAsRecorded);
    if (present != names.end() && !isSketch(*present)) videos.push_back({*content, video, *present});
  }
  return videos;
}

// Each commit writes the whole segment, at about 50 MB a second. That should take a tenth of the time at
// most.
std::chrono::seconds timeBetweenCommits(const SegmentRow& segment) {
  constexpr int64_t kLeastSeconds = 30;
  constexpr int64_t kBytesPerSecondBetween = 5'000'000;
  return std::chrono::seconds(std::max(kLeastSeconds, segment.bytes / kBytesPerSecondBetween));
}

class SoundAdder {
 public:
  SoundAdder(LibraryWriter& writer, Recorder& recorder, const WorkLimits& limits)
      : writer_(writer), recorder_(recorder), limits_(limits) {}

  // Does one commit's worth. False if there was nothing to do.
  bool addTo(const SegmentRow& segment) {
    const Index index = writer_.folder().openSegment(segment, writer_.settings());
    const std::vector<UnheardVideo> videos = unheardIn(index, segment, writer_.catalogue(), tried_);
    if (videos.empty()) return false;
    const auto due = std::chrono::steady_clock::now() + timeBetweenCommits(segment);
    const size_t room = kMaxKeyframes - index.ofSound().keyframeCount();
    HeldSounds sounds;
    bool added = false;
    FingerprintWorkers workers(limits_);
    Progress progress("sound tracks", static_cast<double>(videos.size()));
    workers.pipelineOver(
        videos,
        [&](const UnheardVideo& video) {
          Heard heard{
              &video, {video.name.path}, std::chrono::steady_clock::now() < due || &video == videos.data()};
          if (heard.tried) heard.fault = workers.fingerprint(heard.file);
          return heard;
        },
        [&](Heard heard) {
          if (!heard.tried) return;
          progress.advance();
          tried_.insert(heard.video->content);
          if (!settle(heard, room - sounds.slices())) return;
          sounds.add(heard.video->video, heard.file.sound.outline, heard.file.sound.records.chunks);
          if (heard.file.sound.outline.isUsable()) writer_.catalogue().dropPairings(heard.video->content);
          added = true;
        });
    if (added) rewriteWithSounds(writer_, segment, sounds);
    return true;
  }

 private:
  struct Heard {
    const UnheardVideo* video;
    FingerprintedFile file;
    bool tried;
    std::optional<JobFault> fault = {};
  };

  // Tells the user what is amiss. False if nothing is to be stored, so that the next run tries again.
  bool settle(Heard& heard, size_t room) {
    if (!isAsRecorded(heard.video->name)) return false;
    Fingerprint& sound = heard.file.sound;
    if (heard.fault)
      sound = {{.examined = true, .damage = "its sound cannot be read: " + heard.fault->error.cause()}, {}};
    if (sound.outline.slices() > room)
      sound = {{.examined = true,
                .damage = "its segment has no room for more sound; forget it and index it again"},
               {}};
    if (!sound.outline.damage.empty())
      recorder_.tell(heard.file.path, Status::kPartial, sound.outline.damage);
    return !heard.fault || heard.fault->blame != JobFault::Blame::kPassing;
  }

  LibraryWriter& writer_;
  Recorder& recorder_;
  const WorkLimits& limits_;
  std::set<ContentId> tried_;
};

}  // namespace

void addMissingSound(LibraryWriter& writer, Recorder& recorder, const WorkLimits& limits) {
  if (!writer.settings().features.sound) return;
  SoundAdder adder(writer, recorder, limits);
  // A segment that is rewritten gets a new id, and so has another turn.
  for (int64_t done = 0;;) {
    const std::vector<SegmentRow> segments = writer.catalogue().segments();
    const auto next = std::ranges::upper_bound(segments, done, {}, &SegmentRow::id);
    if (next == segments.end()) return;
    try {
      if (!adder.addTo(*next)) done = next->id;
    } catch (const Unreachable&) {
      done = next->id;  // it has its turn when its nodes are back
    }
  }
}

}  // namespace micc
