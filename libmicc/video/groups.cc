#include "libmicc/video/groups.h"

#include <algorithm>
#include <utility>

namespace micc {
namespace {

CodedFrame hiddenCopy(const CodedFrame& frame) {
  CodedFrame copy;
  copy.packet = sharePacket(*frame.packet);
  copy.time = frame.time;
  copy.hidden = true;
  return copy;
}

// An open group starts with frames that are shown before its entry and need the group before.
void takeLeadingFrames(std::vector<CodedFrame>& from, std::vector<CodedFrame>& to) {
  const auto leads = [&](const CodedFrame& frame) { return frame.time < from[0].time && !frame.hidden; };
  const auto past_last = std::find_if(from.rbegin(), from.rend(), leads).base();
  for (auto frame = from.begin(); frame != past_last; ++frame) {
    CodedFrame copy = hiddenCopy(*frame);
    if (leads(*frame)) {
      copy.droppable = frame->droppable;
      copy.sublayer = frame->sublayer;
      std::swap(copy, *frame);
    }
    to.push_back(std::move(copy));
  }
}

void keepLowerSublayers(std::vector<CodedFrame>& frames) {
  const int top = std::ranges::max_element(frames, {}, &CodedFrame::sublayer)->sublayer;
  for (CodedFrame& frame : frames) frame.droppable &= frame.sublayer == top;
}

bool canBeKeyframe(const CodedFrame& frame) { return !frame.hidden && !frame.broken && !frame.repeat; }

}  // namespace

std::vector<CandidateFrame> candidatesOf(const std::vector<CodedFrame>& frames) {
  std::vector<CandidateFrame> candidates;
  for (size_t i = 0; i < frames.size(); ++i) {
    const CodedFrame& frame = frames[i];
    if (canBeKeyframe(frame)) candidates.push_back({frame.time, i, frame.entry, frame.droppable});
  }
  std::ranges::stable_sort(candidates, {}, &CandidateFrame::time);
  return candidates;
}

std::optional<Run> GroupReader::readRun() {
  while (std::optional<Run> run = playback_.nextRun()) {
    run->frames.erase(run->frames.begin(), run->frames.begin() + run->undecodable);
    if (!run->frames.empty()) return run;
  }
  return std::nullopt;
}

std::optional<PictureGroup> GroupReader::next() {
  if (!next_run_) next_run_ = readRun();
  if (!next_run_) return std::nullopt;
  PictureGroup group{
      .track = next_run_->track, .frames = std::move(next_run_->frames), .end = next_run_->end};
  next_run_ = readRun();
  if (next_run_ && next_run_->track == group.track) {
    std::vector<CodedFrame>& following = next_run_->frames;
    group.next = following[0].entry ? PictureGroup::Next::kEntry : PictureGroup::Next::kSameRun;
    if (following[0].entry) {
      group.end = following[0].time;
      takeLeadingFrames(following, group.frames);
    }
  }
  keepLowerSublayers(group.frames);
  return group;
}

}  // namespace micc
