#include "libmicc/video/playback.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace micc {
namespace {

// Each costs a pass over the file. A satellite transponder carries about twenty.
constexpr size_t kMostFurtherProgrammes = 63;

// The first programme that has a picture describes the file, and the others make it longer.
VideoFacts followedBy(const std::optional<VideoFacts>& before, const Programme& programme) {
  VideoFacts next = programme.facts();
  if (!before || (before->duration == 0 && programme.hasFrames())) return next;
  VideoFacts facts = *before;
  facts.audio_tracks = std::max(facts.audio_tracks, next.audio_tracks);
  facts.subtitle_tracks = std::max(facts.subtitle_tracks, next.subtitle_tracks);
  if (facts.damage.empty()) facts.damage = next.damage;
  if (programme.hasFrames()) {
    facts.duration = next.duration;
    facts.declared_duration += next.declared_duration;
  }
  return facts;
}

}  // namespace

std::string damageAt(double time) { return fmt::format("damaged at {:.1f} s", std::max(time, 0.0)); }

FileError noPictureDecoded(const std::string& path) {
  return {path, "no picture can be decoded: it is damaged, cut short or encrypted"};
}

Playback::Playback(std::shared_ptr<ByteSource> source, Heartbeat heartbeat, Wanted wanted,
                   StepWatcher watcher)
    : source_(std::move(source)),
      heartbeat_(std::move(heartbeat)),
      needs_content_(wanted == Wanted::kPicture || watcher),
      wanted_(wanted == Wanted::kPicture && watcher ? Wanted::kSound : wanted),
      watcher_(std::move(watcher)),
      programme_(std::make_unique<Programme>(source_, heartbeat_, wanted_, ProgrammePlan())) {
  if (!programme_->hasPicture() && !programme_->mayGainPicture()) requireContent();
}

// For a file that has no picture.
void Playback::requireContent() const {
  if (!needs_content_) return;
  if (const std::optional<FileError>& fault = fault_ ? fault_ : programme_->fault()) throw FileError(*fault);
  const Demuxer& demuxer = *programme_->demuxer();
  if (!watcher_ || countTracks(demuxer, AVMEDIA_TYPE_AUDIO) == 0) throwNoPicture(demuxer);
}

std::optional<Step> Playback::step() {
  if (programme_ended_ && !startNext()) return std::nullopt;
  Step step = programme_->step();
  if (watcher_) watcher_(*this, step);
  if (step.last) endProgramme();
  return step;
}

void Playback::endProgramme() {
  programme_ended_ = true;
  facts_ = followedBy(facts_, *programme_);
  if (!first_broken_) first_broken_ = programme_->firstBroken();
  if (!fault_) fault_ = programme_->fault();
  had_picture_ |= programme_->hasPicture();
  const ProgrammePlan& plan = programme_->plan();
  if (plan.programme != TrackUse::kFirst) return;

  next_piece_ = programme_->demuxer()->nextPiece();
  piece_tracks_ = static_cast<int>(programme_->demuxer()->streams().size());
  if (!source_->size()) return;  // A live stream allows no further pass.
  std::set<int> further;
  for (const auto& [number, use] : plan.tracks) {
    const bool has_picture = use.programme == number && use.isLasting();
    met_further_ |= has_picture;
    if (use.programme != TrackUse::kFirst && (has_picture || wanted_ != Wanted::kPicture))
      further.insert(use.programme);
  }
  further_.assign(further.begin(), further.end());
  if (further_.size() <= kMostFurtherProgrammes) return;
  further_.resize(kMostFurtherProgrammes);
  fault_.emplace(source_->name(), fmt::format("the limit is {} picture tracks", kMostFurtherProgrammes + 1));
}

bool Playback::startNext() {
  ProgrammePlan plan = programme_->plan();
  if (!further_.empty()) {
    plan.programme = further_.front();
    further_.pop_front();
  } else if (next_piece_) {
    plan = {.begin = *std::exchange(next_piece_, std::nullopt)};
    earlier_tracks_ += piece_tracks_;
  } else {
    if (!had_picture_) requireContent();
    return false;
  }
  plan.start = programme_->end();
  try {
    programme_ = std::make_unique<Programme>(source_, heartbeat_, wanted_, std::move(plan));
  } catch (const FileError& error) {
    // A stream may end just after its tables.
    if (error.systemCode() != 0) throw;
    if (!fault_) fault_ = error;
    return startNext();
  }
  programme_ended_ = false;
  return true;
}

std::optional<Run> Playback::nextRun() {
  while (runs_.empty()) {
    std::optional<Step> next = step();
    if (!next) return std::nullopt;
    std::ranges::move(next->runs, std::back_inserter(runs_));
  }
  Run run = std::move(runs_.front());
  runs_.pop_front();
  return run;
}

bool Playback::seek(double time) {
  if (programme_ended_ || !programme_->seek(time)) return false;
  runs_.clear();
  return true;
}

bool Playback::hasFurtherPictures() const {
  return met_further_ || std::ranges::any_of(programme_->plan().tracks, [](const auto& track) {
           return track.second.programme == track.first && track.second.isLasting();
         });
}

VideoFacts Playback::facts() const {
  VideoFacts facts = programme_ended_ && facts_ ? *facts_ : followedBy(facts_, *programme_);
  const std::optional<double> broken = first_broken_ ? first_broken_ : programme_->firstBroken();
  if (facts.still) return facts;
  if (!facts.damage.empty()) {
    if (!programme_ended_) return facts;
    facts.damage += fmt::format(": read {:.1f} s", facts.duration);
    if (facts.declared_duration > 0) facts.damage += fmt::format(" of {:.1f} s", facts.declared_duration);
  } else if (broken) {
    facts.damage = damageAt(*broken);
  } else if (fault_) {
    facts.damage = "part of it cannot be read: " + fault_->cause();
  }
  return facts;
}

}  // namespace micc
