#include "libmicc/search/sound_search.h"

#include <algorithm>
#include <map>
#include <set>

#include "libmicc/io/parallel.h"
#include "libmicc/search/sound_trace.h"

namespace micc {
namespace {

// Seconds that sound may lie from its pictures, by a player's fault or by the error of their time map.
constexpr double kSoundSlip = 1.5;

Span spanOf(const Soundtrack& query, const SoundSlot& slot) {
  const SoundPassage& passage = query.passage(slot.passage);
  const auto timeOf = [&](int64_t slice) {
    return passage.start + std::min(passage.duration, static_cast<double>(slice) * kSliceSeconds);
  };
  return {timeOf(slot.begin), timeOf(slot.end)};
}

Span commonPart(const Span& a, const Span& b) {
  const double start = std::max(a.start, b.start);
  return {start, std::max(start, std::min(a.end, b.end))};
}

// A seed's slot may hold the same sound on both sides of a gap, so it is tried until it gives no more.
void trySeed(const Soundtrack& query, const SoundSlot& slot, const Soundtrack& reference,
             const SoundSeed& seed, double searched_hours, Verdicts& verdicts,
             const HearingObserver& observer) {
  constexpr int kMostPieces = 3;
  for (int piece = 0; piece < kMostPieces; ++piece) {
    std::optional<Hearing> hearing = traceSound(query, slot, reference, seed, verdicts.copies);
    if (!hearing) return;
    hearing->searched_hours = searched_hours;
    if (observer) observer(*hearing);
    if (!verdicts.add(judge(*hearing))) return;
  }
}

// The same sound in these parts of two files.
std::vector<Stretch> sharedSound(const Soundtrack& query, Span query_part, const Soundtrack& reference,
                                 Span reference_part) {
  const LandmarkList landmarks(reference, reference_part);
  Verdicts verdicts;
  for (const SoundSlot& slot : slotsOf(query.outline())) {
    const Span span = commonPart(spanOf(query, slot), query_part);
    const auto coversSlot = [&](const Verdict& copy) {
      return nearlyCovers(copy.stretch.query, span.start) && nearlyCovers(copy.stretch.query, span.end);
    };
    if (span.length() == 0 || std::ranges::any_of(verdicts.copies, coversSlot)) continue;
    // The few landmarks of a clean copy cost little to try first.
    for (const bool thorough : {false, true}) {
      for (const SoundSeed& seed : landmarks.findSeeds(probesOf(query, slot, thorough)))
        trySeed(query, slot, reference, seed, 0, verdicts, {});
      if (std::ranges::any_of(verdicts.copies, coversSlot)) break;
    }
  }
  std::vector<Stretch> stretches;
  stretches.reserve(verdicts.copies.size());
  for (const Verdict& copy : verdicts.copies) stretches.push_back(copy.stretch);
  return stretches;
}

// The parts of a stretch, on the query's clock, in which both files have sound.
std::vector<Span> heardInBoth(const Stretch& stretch, const std::vector<Span>& query,
                              const std::vector<Span>& reference) {
  std::vector<Span> both;
  const auto toQuery = [&](double time) {
    return stretch.query.start + (time - stretch.referenceTime(stretch.query.start)) / stretch.speed;
  };
  for (const Span& other : reference) {
    const auto [start, end] = std::minmax({toQuery(other.start), toQuery(other.end)});
    const Span laid = commonPart({start, end}, stretch.query);
    for (auto own = std::ranges::upper_bound(query, laid.start, {}, &Span::end);
         own != query.end() && own->start < laid.end; ++own)
      both.push_back(commonPart(*own, laid));
  }
  std::ranges::sort(both, {}, &Span::start);
  return both;
}

SoundSigns soundSignsOf(const Stretch& pictures, const std::vector<Span>& heard,
                        std::span<const Stretch> sounds, double moment) {
  SoundSigns signs;
  for (const Span& span : heard) signs.heard += span.length();
  std::vector<Span> in_step;
  std::pair<bool, double> best = {false, 0};
  for (const Stretch& sound : sounds) {
    const Span part = commonPart(sound.query, pictures.query);
    if (part.length() == 0) continue;
    const double middle = (part.start + part.end) / 2;
    if (std::abs(sound.referenceTime(middle) - pictures.referenceTime(middle)) <= kSoundSlip)
      in_step.push_back(part);
    if (const std::pair merit(nearlyCovers(part, moment), part.length() * sound.likeness); merit > best) {
      best = merit;
      signs.shared = sound;
    }
  }
  signs.in_step = secondsCovered(heard, in_step);
  return signs;
}

// The files that have the sound in the middle of this part of a stored one, by their votes alone.
int countHolders(const Collection& collection, const Soundtrack& stored, Span part) {
  constexpr int kSureVotes = 16;
  std::set<VideoId> holders;
  for (const SoundSlot& slot : slotsOf(stored.outline())) {
    if (!spanOf(stored, slot).holds((part.start + part.end) / 2)) continue;
    for (const SoundSeed& seed :
         findSoundSeeds(collection.indexes(), sparseProbesOf(stored, slot, false), kSureVotes))
      holders.insert(seed.reference);
  }
  return static_cast<int>(holders.size());
}

// `seedsOf` is called on several threads, each with a soundtrack of its own.
std::vector<Match> followSeeds(
    const Collection& collection, const VideoEntry& query, const Soundtrack& sound,
    const std::function<std::vector<SoundSeed>(const Soundtrack&, const SoundSlot&)>& seedsOf,
    double least_score, const HearingObserver& observer) {
  uint64_t slices = 0;
  for (const Index& index : collection.indexes()) slices += index.ofSound().keyframeCount();
  const double hours = static_cast<double>(slices) * kSliceSeconds / 3600;
  std::map<VideoId, Verdicts> records;
  // For the threads to copy, while `sound` is read.
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
  const Soundtrack unread = sound;
  pipelineOver(
      slotsOf(sound.outline()),
      [&](const SoundSlot& slot) { return std::pair(slot, seedsOf(Soundtrack(unread), slot)); },
      [&](std::pair<SoundSlot, std::vector<SoundSeed>>&& voted) {
        auto& [slot, seeds] = voted;
        std::ranges::stable_sort(seeds, {}, &SoundSeed::reference);
        for (auto seed = seeds.begin(); seed != seeds.end();) {
          const VideoId id = seed->reference;
          const Soundtrack reference = collection.soundtrack(id);
          Verdicts& verdicts = records[id];
          for (; seed != seeds.end() && seed->reference == id; ++seed)
            trySeed(sound, slot, reference, *seed, hours, verdicts, observer);
          if (verdicts.bestScore() < std::min(least_score, kCopyScore)) records.erase(id);
        }
      });
  std::vector<Match> matches;
  for (auto& [id, verdicts] : records) {
    if (verdicts.bestScore() < least_score) continue;
    verdicts.dropExplained(INFINITY);
    matches.push_back(matchOf(id, verdicts, collection.entry(id), query));
  }
  std::ranges::stable_sort(matches, std::greater(), &Match::score);
  return matches;
}

}  // namespace

std::vector<Match> searchSound(const Collection& collection, const VideoEntry& query, const Soundtrack& sound,
                               const ReferenceFilter& wanted, double least_score,
                               const HearingObserver& observer) {
  const auto seedsOf = [&](const Soundtrack& own, const SoundSlot& slot) {
    return findSoundSeeds(collection.indexes(), probesOf(own, slot, true));
  };
  std::vector<Match> matches = followSeeds(collection, query, sound, seedsOf, least_score, observer);
  std::erase_if(matches, [&](const Match& match) { return !wanted(match.reference); });
  return matches;
}

std::vector<Match> searchStoredSound(const Collection& collection, VideoId id, const ReferenceFilter& wanted,
                                     size_t most_copies) {
  // A clean copy gets ten times as many.
  constexpr int kLeastVotes = 6;
  // One slot is enough to find a copy at another speed, since its line is followed. This is four minutes.
  constexpr int64_t kSlicesPerSpeedSearch = 240;
  const auto seedsOf = [&](const Soundtrack& own, const SoundSlot& slot) {
    const int64_t middle = std::min(std::ssize(own.passage(slot.passage).heard), kSlicesPerSpeedSearch) / 2;
    const bool any_speed =
        (slot.end - 1 - middle + kSlicesPerSpeedSearch) % kSlicesPerSpeedSearch < slot.end - slot.begin;
    std::vector<SoundSeed> seeds = findSoundSeeds(collection.indexes(), sparseProbesOf(own, slot, any_speed),
                                                  any_speed ? kLeastSoundVotes : kLeastVotes);
    std::set<VideoId> taken;
    std::erase_if(seeds, [&](const SoundSeed& seed) {
      if (taken.size() < most_copies && seed.reference != id && wanted(seed.reference))
        taken.insert(seed.reference);
      return !taken.contains(seed.reference);
    });
    return seeds;
  };
  return followSeeds(collection, collection.entry(id), collection.soundtrack(id), seedsOf, kCopyScore, {});
}

bool addSoundSigns(std::span<Evidence> attempts, const Soundtrack& query, const Collection& collection,
                   VideoId id, double moment, const SearchOptions& options) {
  if (!options.runs(Stage::kMotion)) return false;
  const Evidence& best = bestOf(attempts, options);
  const Verdict seen = judge(best, options);
  if (!best.signs || (seen.stretch.score < kCopyScore && !seen.doubtful)) return false;
  const Soundtrack reference = collection.soundtrack(id);
  // A still picture does not say which moment it is.
  const Span near = {best.stretch.reference.start - kSoundSlip, best.stretch.reference.end + kSoundSlip};
  const std::vector<Stretch> sounds =
      sharedSound(query, best.stretch.query, reference, seen.still ? Span{0, INFINITY} : near);
  const std::vector<Span> in_query = heardSpans(query.outline());
  const std::vector<Span> in_reference = heardSpans(reference.outline());
  const bool counts_holders = seen.doubtful && !sounds.empty();
  const int holders = counts_holders ? countHolders(collection, reference, sounds[0].reference) : 0;
  for (Evidence& attempt : attempts) {
    if (!attempt.signs) continue;
    attempt.sound =
        soundSignsOf(attempt.stretch, heardInBoth(attempt.stretch, in_query, in_reference), sounds, moment);
    attempt.sound->holders = holders;
  }
  return counts_holders;
}

}  // namespace micc
