#include "libmicc/proof/sound_proof.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>

#include "libmicc/proof/sound_pair.h"

namespace micc {
namespace {

// A track is tried with no more of the kept file's, from its own place among them on, so that time stays
// linear.
constexpr size_t kMostCounterparts = 12;
// A piece starts this long before the sound that it is for, as tracks are not stored quite in order.
constexpr double kLeadInSeconds = 1;

// The kept tracks that one track of a copy may still be in.
class Counterparts {
 public:
  void compare(SoundTrack& own, size_t place, const std::vector<SoundTrack*>& kept, SoundPiece& piece) {
    // A track that turns up later cannot hold what has been heard already.
    const bool open = tried_.empty() || own.firstHeard() > piece.start();
    for (size_t i = 0; open && i < kept.size() && tried_.size() < kMostCounterparts; ++i) {
      SoundTrack* track = kept[(place + i) % kept.size()];
      if (tried_.insert(track).second) pairs_.emplace_back(own, *track);
    }
    missed_ |= pairs_.empty() &&
               own.firstHeard() < piece.start() + SoundPiece::kSeconds + SoundPiece::kSecondsBefore;
    for (TrackPair& pair : pairs_) {
      if (!pair.unlike()) pair.compare(piece);
    }
    // The least bad one stays, to say what differs and which is the better.
    for (const auto fails : {&TrackPair::unlike, &TrackPair::differs}) {
      const auto failed =
          std::stable_partition(pairs_.begin(), pairs_.end(), std::not_fn(std::mem_fn(fails)));
      pairs_.erase(failed + (failed == pairs_.begin() && !pairs_.empty()), pairs_.end());
    }
  }

  bool hopeless() const { return missed_ || (!pairs_.empty() && pairs_[0].unlike()); }

  std::vector<std::pair<const SoundTrack*, SoundFinding>> finish() {
    std::vector<std::pair<const SoundTrack*, SoundFinding>> findings;
    for (TrackPair& pair : pairs_) {
      if (missed_) break;
      findings.emplace_back(&pair.kept(), pair.finish());
      findings.back().second.counterparts = {{pair.own().number(), pair.kept().number()}};
    }
    return findings;
  }

 private:
  std::vector<TrackPair> pairs_;
  std::set<const SoundTrack*> tried_;
  bool missed_ = false;  // it was heard when the kept file had no track at all
};

// Gives each track of a copy a kept track of its own.
class TrackMatching {
 public:
  using Choices = std::vector<std::pair<const SoundTrack*, SoundFinding>>;

  // As many as can be get one that holds them. The others then get one that may, and at last any.
  explicit TrackMatching(std::vector<Choices> choices)
      : choices_(std::move(choices)), chosen_(choices_.size()) {
    for (int worst = 0; worst <= 2; ++worst) {
      for (size_t track = 0; track < choices_.size(); ++track) {
        std::set<const SoundTrack*> seen;
        if (!chosen_[track]) place(track, worst, seen);
      }
    }
  }

  // Null for a track that got none.
  const std::vector<const SoundFinding*>& chosen() const { return chosen_; }

 private:
  // Kuhn's augmenting path.
  bool place(size_t track, int worst, std::set<const SoundTrack*>& seen) {
    for (const bool displace : {false, true}) {
      for (const auto& [kept, finding] : choices_[track]) {
        if ((finding.own.empty() ? 0 : finding.only_lineage ? 1 : 2) > worst) continue;
        const auto holder = holders_.find(kept);
        if (holder != holders_.end() &&
            !(displace && seen.insert(kept).second && place(holder->second, worst, seen)))
          continue;
        holders_[kept] = track;
        chosen_[track] = &finding;
        return true;
      }
    }
    return false;
  }

  std::vector<Choices> choices_;
  std::vector<const SoundFinding*> chosen_;
  std::map<const SoundTrack*, size_t> holders_;
};

class CopySound {
 public:
  explicit CopySound(SoundSource source) : tracks_(std::move(source), SoundTracks::Role::kCopy) {}

  // Infinite when there is nothing more to learn.
  double nextTime(double time) { return hopeless_ ? INFINITY : tracks_.nextTime(time); }

  void compare(const std::vector<SoundTrack*>& kept, SoundPiece& piece) {
    const double from = piece.start() - SoundPiece::kSecondsBefore;
    const double end = piece.start() + SoundPiece::kSeconds;
    if (nextTime(from) >= end + SoundPiece::kSecondsBefore) return;
    tracks_.hold(from, end + SoundPiece::kSecondsAfter);
    size_t place = 0;
    for (auto& [key, track] : tracks_.all()) {
      Counterparts& counterparts = counterparts_[&track];
      if (track.nextTime(from) < end + SoundPiece::kSecondsBefore)
        counterparts.compare(track, place, kept, piece);
      ++place;
      // Silence is unlike any sound, and is in any track.
      hopeless_ |= counterparts.hopeless() && std::isfinite(track.firstHeard());
    }
    hopeless_ |= tracks_.disordered();
  }

  SoundFinding finish(SoundTracks& kept) {
    SoundFinding whole;
    std::vector<TrackMatching::Choices> choices;
    bool silenced = false;
    for (auto& [key, track] : tracks_.all()) {
      if (std::isfinite(track.firstHeard())) {
        choices.push_back(counterparts_[&track].finish());
      } else {
        silenced = true;
      }
    }
    const auto heard = [](const auto& track) { return std::isfinite(track.second.firstHeard()); };
    silenced &= std::ranges::count_if(kept.all(), heard) > std::ssize(choices);
    const TrackMatching matching(std::move(choices));
    bool better = false;
    bool worse = false;
    bool firm = false;
    for (const SoundFinding* finding : matching.chosen()) {
      whole.differs |= !finding || finding->differs;
      if (!finding) continue;
      whole.unlike |= finding->unlike;
      addPhrases(whole.own, finding->own);
      addPhrases(whole.kept, finding->kept);
      std::ranges::copy(finding->counterparts, std::back_inserter(whole.counterparts));
      whole.recoded |= finding->recoded;
      better |= finding->lead > 0;
      worse |= finding->lead < 0;
      firm |= !finding->own.empty() && !finding->only_lineage;
    }
    const size_t doubts = whole.own.size();
    if (tracks_.all().size() > kept.all().size() || std::ranges::count(matching.chosen(), nullptr) > 0)
      whole.own.emplace_back(kept.all().empty() ? "sound" : "a further sound track");
    if (!tracks_.decodable()) whole.own.emplace_back("a sound track that cannot be read");
    if (tracks_.disordered() || (kept.disordered() && !matching.chosen().empty()))
      whole.own.emplace_back("sound that cannot be followed in time");
    if (silenced || (tracks_.all().empty() && !kept.all().empty())) {
      whole.kept.emplace_back("sound");
    } else if (kept.all().size() > tracks_.all().size()) {
      whole.kept.emplace_back("a further sound track");
    }
    whole.lead = hopeless_ ? 0 : better - (worse || silenced);
    whole.recoded &= whole.lead < 0 && whole.own.empty();
    whole.only_lineage = doubts > 0 && !firm && whole.own.size() == doubts;
    return whole;
  }

 private:
  SoundTracks tracks_;
  std::map<const SoundTrack*, Counterparts> counterparts_;
  bool hopeless_ = false;
};

SoundSource soundOf(const ProofInput& input) {
  const auto reader = std::make_shared<SoundReader>(input.path, input.heartbeat);
  return {[reader](double from) { return reader->next(from); },
          [reader] { return reader->undecodableTracks().empty(); }, input.offset};
}

}  // namespace

std::vector<SoundFinding> compareSound(SoundSource kept_source, std::vector<SoundSource> copy_sources) {
  SoundTracks kept(std::move(kept_source), SoundTracks::Role::kKept);
  std::deque<CopySound> copies;
  for (SoundSource& source : copy_sources) copies.emplace_back(std::move(source));
  std::map<int, SoundGrid> grids;
  double start = -INFINITY;
  for (;; start += SoundPiece::kSeconds) {
    double next = INFINITY;
    for (CopySound& copy : copies) next = std::min(next, copy.nextTime(start - SoundPiece::kSecondsBefore));
    if (std::isinf(next)) break;
    start = std::max(start, next - kLeadInSeconds);
    kept.hold(start - SoundPiece::kSecondsBefore, start + SoundPiece::kSeconds + SoundPiece::kSecondsAfter);
    std::vector<SoundTrack*> kept_tracks;
    for (auto& [key, track] : kept.all()) kept_tracks.push_back(&track);
    SoundPiece piece(start, grids);
    for (CopySound& copy : copies) copy.compare(kept_tracks, piece);
  }
  // If no copy has sound, this is how it shows that the kept file has.
  if (std::isinf(start)) kept.nextTime(start);
  std::vector<SoundFinding> findings;
  findings.reserve(copies.size());
  for (CopySound& copy : copies) findings.push_back(copy.finish(kept));
  return findings;
}

std::vector<SoundFinding> compareSound(const ProofInput& kept, std::span<const ProofInput> copies) {
  std::vector<SoundSource> sources;
  for (const ProofInput& copy : copies) sources.push_back(soundOf(copy));
  return compareSound(soundOf(kept), std::move(sources));
}

}  // namespace micc
