#include "libmicc/search/sound_votes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "libmicc/index/posting_reader.h"
#include "libmicc/index/shard.h"
#include "libmicc/io/radix_sort.h"
#include "libmicc/sound/landmarks.h"

namespace micc {
namespace {

// Noisy sound needs this long for its votes to stand out. At the highest speed it must fit the unused slices.
constexpr int64_t kLongestSoundSlot = 12;
constexpr double kHighestSoundSpeed = 1.25;
static_assert(kLongestSoundSlot * kHighestSoundSpeed < kSlicesBeforePassage);

struct Guess {
  double speed = 1;
  double pitch = 1;
};

// The first leaves the sound as it is. Noise is allowed for only there, since each guess costs look-ups.
const std::vector<Guess>& guesses() {
  // Played faster or slower. Half a step moves a peak at 1 kHz by half a bin.
  constexpr double kSpeedStep = 1.008;
  // The same with the pitch kept. Half a step moves a landmark's second peak by a third of a frame.
  constexpr double kTempoStep = 1.02;
  constexpr int kMostSemitones = 2;
  static const std::vector<Guess> all = [] {
    std::vector<Guess> list(1);
    for (const double step : {kSpeedStep, kTempoStep}) {
      for (int steps = 1; std::pow(step, steps) <= kHighestSoundSpeed; ++steps) {
        for (const double speed : {std::pow(step, steps), std::pow(step, -steps)})
          list.push_back({speed, step == kSpeedStep ? speed : 1});
      }
    }
    // Film on PAL television is by far the commonest change, and should not depend on the grid.
    constexpr double kPalSpeed = 25 / 23.988;
    for (const double speed : {kPalSpeed, 1 / kPalSpeed}) list.push_back({speed, speed});
    for (int semitones = -kMostSemitones; semitones <= kMostSemitones; ++semitones) {
      if (semitones != 0) list.push_back({1, std::exp2(semitones / 12.0)});
    }
    return list;
  }();
  return all;
}

// A guessed speed is a little wrong, so its votes fall into bins of four frames.
int binShift(size_t guess) { return guess == 0 ? 0 : 2; }

// A cell that is higher than the two beside it. Noise moves the peak of a held note to another of its frames,
// so each frame counts.
struct Ridge {
  int frame;
  int bin;
  float height;
};

// A byte that sorts the highest first.
uint8_t depthOf(float height) { return UINT8_MAX - static_cast<uint8_t>(std::min<float>(height, UINT8_MAX)); }

std::vector<Ridge> highestRidges(const Soundtrack& query, size_t passage, int64_t slice, size_t most) {
  std::vector<Ridge> ridges;
  if (slice >= std::ssize(query.passage(passage).heard)) return ridges;
  SliceRows rows;
  query.readRelief(passage, slice, rows);
  for (int frame = 0; frame < kSliceFrames; ++frame) {
    const Spectrum& row = rows[frame];
    for (int bin = kLowestPeakBin; bin < kPeakBinsEnd; ++bin) {
      if (row[bin] > 2 * kNoiseRelief && row[bin] > row[bin - 1] && row[bin] >= row[bin + 1])
        ridges.push_back({frame, bin, row[bin]});
    }
  }
  radixSort(ridges, 8, [](const Ridge& ridge) { return depthOf(ridge.height); });
  ridges.resize(std::min(ridges.size(), most));
  radixSort(ridges, std::bit_width<unsigned>(kSpectrumBins - 1),
            [](const Ridge& ridge) { return static_cast<uint32_t>(ridge.bin); });
  return ridges;
}

// The pairs of ridges that are highest together, wherever in the slot they are.
void addPlainProbes(const Soundtrack& query, const SoundSlot& slot, bool thorough,
                    std::vector<SoundProbe>& probes) {
  // For each slice. With half as many, the noisiest recordings are lost in a library of 500 hours.
  const size_t most_ridges = thorough ? 300 : 100;
  const size_t most_probes = thorough ? 800 : 300;
  std::vector<std::pair<uint16_t, SoundProbe>> pairs;
  std::vector<Ridge> next = highestRidges(query, slot.passage, slot.begin, most_ridges);
  for (int64_t slice = slot.begin; slice < slot.end; ++slice) {
    const std::vector<Ridge> own =
        std::exchange(next, highestRidges(query, slot.passage, slice + 1, most_ridges));
    const auto first_frame = static_cast<int>((slice - slot.begin) * kSliceFrames);
    pairs.clear();
    for (const auto& [partners, later] : {std::pair(&own, 0), {&next, kSliceFrames}}) {
      auto lowest = partners->begin();
      for (const Ridge& first : own) {
        while (lowest != partners->end() && lowest->bin < first.bin - Landmark::kWidestRise) ++lowest;
        for (auto second = lowest;
             second != partners->end() && second->bin <= first.bin + Landmark::kWidestRise; ++second) {
          const Landmark landmark{first.frame, first.bin, later + second->frame - first.frame,
                                  second->bin - first.bin};
          if (!landmark.isValid()) continue;
          pairs.emplace_back(depthOf(first.height + second->height),
                             SoundProbe{landmark.word(), static_cast<uint16_t>(first_frame + first.frame)});
        }
      }
    }
    radixSort(pairs, 8, [](const auto& pair) { return pair.first; });
    for (size_t number = 0; number < std::min(pairs.size(), most_probes); ++number)
      probes.push_back(pairs[number].second);
  }
}

// The query's strongest landmarks, as each guess would have them in the reference.
void addGuessedProbes(const Soundtrack& query, const SoundSlot& slot, std::vector<SoundProbe>& probes) {
  // For a slot. About a fifth of them meet their own at the right guess.
  constexpr int64_t kLandmarksPerGuess = 72;
  // NOLINTNEXTLINE(bugprone-incorrect-roundings)
  const auto rounded = [](double value) { return static_cast<int>(value + 0.5); };
  for (int64_t slice = slot.begin; slice < slot.end; ++slice) {
    for (const Landmark& heard :
         landmarksOf(query.peaks(slot.passage, slice), query.peaks(slot.passage, slice + 1),
                     kLandmarksPerGuess / (slot.end - slot.begin))) {
      const auto frame = static_cast<double>((slice - slot.begin) * kSliceFrames + heard.frame);
      for (size_t guess = 1; guess < guesses().size(); ++guess) {
        const auto [speed, pitch] = guesses()[guess];
        const int bin = rounded(heard.bin / pitch);
        const Landmark stored{0, bin, rounded(heard.delay * speed),
                              rounded((heard.bin + heard.rise) / pitch) - bin};
        if (stored.isValid())
          probes.push_back(
              {stored.word(), static_cast<uint16_t>(rounded(frame * speed)), static_cast<uint8_t>(guess)});
      }
    }
  }
}

// A bin with enough votes to be thought of.
struct VotedBin {
  uint32_t index;
  uint32_t bin;
  uint16_t guess;
  uint16_t votes;
};

// The votes at the plain guess are many. They are sorted into buckets of bins as they come, so that each
// bucket can be counted within the first-level cache.
class DenseBallots {
 public:
  DenseBallots(uint64_t bins, size_t expected_votes) : buckets_((bins >> kBucketBits) + 1) {
    for (std::vector<uint16_t>& bucket : buckets_) bucket.reserve(expected_votes / buckets_.size());
  }

  void vote(std::span<const uint32_t> frames, uint32_t since_slot) {
    std::vector<uint16_t>* buckets = buckets_.data();
    for (const uint32_t frame : frames) {
      const uint32_t bin = std::max(frame, since_slot) - since_slot;
      buckets[bin >> kBucketBits].push_back(static_cast<uint16_t>(bin % kBucketBins));
    }
  }

  template <typename Take>
  void count(int least_votes, Take take) const {
    std::vector<uint16_t> counts(kBucketBins);
    std::vector<uint16_t> enough;
    for (uint32_t first = 0; const std::vector<uint16_t>& votes : buckets_) {
      for (const uint16_t bin : votes) {
        if (++counts[bin] == least_votes) enough.push_back(bin);
      }
      for (const uint16_t bin : enough) take(first + bin, counts[bin]);
      enough.clear();
      if (!votes.empty()) std::ranges::fill(counts, 0);
      first += kBucketBins;
    }
  }

 private:
  static constexpr int kBucketBits = 15;
  static constexpr uint32_t kBucketBins = 1 << kBucketBits;
  std::vector<std::vector<uint16_t>> buckets_;
};

// Those at any other guess are so few that most are alone in their bin. A small table that many bins share
// weeds those out, and the rest are sorted.
template <typename Take>
void countSparseBallots(std::span<const uint32_t> bins, int least_votes, std::vector<uint8_t>& table,
                        Take take) {
  table.assign(std::bit_ceil(2 * bins.size() + 1), 0);
  uint8_t* counts = table.data();
  const size_t mask = table.size() - 1;
  for (const uint32_t bin : bins) counts[bin & mask] += counts[bin & mask] < UINT8_MAX;
  std::vector<uint32_t> left;
  std::ranges::copy_if(bins, std::back_inserter(left),
                       [&](uint32_t bin) { return counts[bin & mask] >= least_votes; });
  std::ranges::sort(left);
  for (auto first = left.begin(), end = first; first != left.end(); first = end) {
    end = std::ranges::find_if(first, left.end(), [&](uint32_t bin) { return bin != *first; });
    if (end - first >= least_votes) take(*first, static_cast<int>(end - first));
  }
}

class BallotBox {
 public:
  // `postings` is about how many each probe will meet.
  BallotBox(uint32_t slices, std::span<const SoundProbe> probes, size_t postings)
      : plain_(uint64_t{slices} * kSliceFrames, postings * std::ranges::count(probes, 0, &SoundProbe::guess)),
        guessed_(guesses().size()) {
    std::vector<size_t> votes(guessed_.size());
    for (const SoundProbe& probe : probes) votes[probe.guess] += postings;
    for (size_t guess = 1; guess < guessed_.size(); ++guess) guessed_[guess].reserve(votes[guess]);
  }

  // `frames` are those of the postings of the probe's word.
  void vote(const SoundProbe& probe, std::span<const uint32_t> frames) {
    const uint32_t since_slot = probe.frame;
    if (probe.guess == 0) return plain_.vote(frames, since_slot);
    std::vector<uint32_t>& bins = guessed_[probe.guess];
    bins.insert(bins.end(), frames.begin(), frames.end());
    uint32_t* added = bins.data() + bins.size() - frames.size();
    const int shift = binShift(probe.guess);
#pragma omp simd
    for (size_t at = 0; at < frames.size(); ++at)
      added[at] = (added[at] > since_slot ? added[at] - since_slot : 0) >> shift;
  }

  void count(uint32_t index, int least_votes, std::vector<VotedBin>& tallies) const {
    size_t guess = 0;
    const auto take = [&](uint32_t bin, int votes) {
      tallies.push_back(
          {index, bin, static_cast<uint16_t>(guess), static_cast<uint16_t>(std::min(votes, UINT16_MAX))});
    };
    plain_.count(least_votes, take);
    std::vector<uint8_t> table;
    for (guess = 1; guess < guessed_.size(); ++guess)
      countSparseBallots(guessed_[guess], least_votes, table, take);
  }

 private:
  DenseBallots plain_;
  std::vector<std::vector<uint32_t>> guessed_;  // the bins, for each guess
};

// Keeps those with votes that chance seldom gives, and of the others as many as are quickly checked. Equals
// share their fate, so that the order of the videos does not matter.
void keepLikeliest(std::vector<VotedBin>& tallies, int slack = 0) {
  constexpr int kSureVotes = 24;
  constexpr std::array<size_t, 2> kMostUnsure = {600, 100};  // of the plain guess, and of all others
  std::array<std::array<size_t, kSureVotes>, 2> counts = {};
  for (const VotedBin& tally : tallies) {
    if (tally.votes < kSureVotes) ++counts[tally.guess > 0][tally.votes];
  }
  std::array<int, 2> least = {kSureVotes, kSureVotes};
  for (size_t kind = 0; kind < least.size(); ++kind) {
    for (size_t kept = 0; least[kind] > 0 && (kept += counts[kind][least[kind] - 1]) <= kMostUnsure[kind];)
      --least[kind];
  }
  std::erase_if(tallies, [&](const VotedBin& tally) { return tally.votes + slack < least[tally.guess > 0]; });
}

// `locate` turns the frame of a seed into one of its reference, and names that.
std::vector<SoundSeed> seedsOf(std::vector<VotedBin> tallies, const std::function<void(SoundSeed&)>& locate) {
  // Music that repeats itself has several places that fit.
  constexpr int kSeedsPerReference = 24;
  keepLikeliest(tallies);
  std::ranges::sort(tallies, {},
                    [](const VotedBin& tally) { return std::tie(tally.index, tally.guess, tally.bin); });
  const auto adjoin = [](const VotedBin& a, const VotedBin& b) {
    return a.index == b.index && a.guess == b.guess && a.bin + 1 == b.bin;
  };
  std::vector<SoundSeed> seeds;
  for (size_t at = 0; at < tallies.size(); ++at) {
    const VotedBin& tally = tallies[at];
    if (at > 0 && adjoin(tallies[at - 1], tally) && tallies[at - 1].votes >= tally.votes) continue;
    if (at + 1 < tallies.size() && adjoin(tally, tallies[at + 1]) && tallies[at + 1].votes > tally.votes)
      continue;
    const int width = 1 << binShift(tally.guess);
    const auto [speed, pitch] = guesses()[tally.guess];
    locate(seeds.emplace_back(SoundSeed{{tally.index, 0},
                                        static_cast<double>(tally.bin) * width + (width - 1) / 2.0,
                                        speed,
                                        pitch,
                                        width / 2,
                                        tally.votes}));
  }
  std::ranges::stable_sort(seeds, std::greater(), &SoundSeed::votes);
  std::map<VideoId, int> taken;
  std::erase_if(seeds, [&](const SoundSeed& seed) { return ++taken[seed.reference] > kSeedsPerReference; });
  return seeds;
}

std::vector<VotedBin> countVotes(std::span<const Index> indexes, std::span<const SoundProbe> probes,
                                 int least_votes) {
  std::vector<uint32_t> words;
  for (const SoundProbe& probe : probes) {
    if (words.empty() || words.back() != probe.word) words.push_back(probe.word);
  }
  std::vector<VotedBin> tallies;
  std::vector<PostingSlice> list;
  std::vector<uint32_t> frames;
  for (uint32_t number = 0; number < indexes.size(); ++number) {
    const Index index = indexes[number].ofSound();
    if (index.postingCount() == 0) continue;
    // Common words are also the ones that are asked for, so a probe's list is longer than most.
    constexpr size_t kLongerLists = 3;
    BallotBox box(index.keyframeCount(), probes, kLongerLists * index.postingCount() >> Landmark::kWordBits);
    ListReader reader(index, locateLists(index, words));
    auto probe = probes.begin();
    for (size_t word = 0; word < words.size(); ++word) {
      list.clear();
      frames.clear();
      reader.read(word, words[word], list);
      for (const PostingSlice& part : list) part.appendFrames(frames);
      for (; probe != probes.end() && probe->word == words[word]; ++probe) box.vote(*probe, frames);
    }
    box.count(number, least_votes, tallies);
  }
  return tallies;
}

struct Ballot {
  std::vector<Shard> shards;
  std::vector<SoundProbe> probes;
  int least_votes = 0;
};

void countVotesHere(const Ballot& ballot, const Replies<std::vector<VotedBin>>& reply) {
  std::vector<VotedBin> tallies = countVotes(heldShards(ballot.shards), ballot.probes, ballot.least_votes);
  // More indexes can only raise the bar, and those just below it show where it is.
  keepLikeliest(tallies, 1);
  reply(tallies);
}
constexpr Procedure<Ballot, std::vector<VotedBin>> kCountVotes{"count-votes", Callers::kAnyNode,
                                                               countVotesHere};

}  // namespace

std::vector<SoundSlot> slotsOf(const SoundOutline& query) {
  std::vector<SoundSlot> slots;
  for (size_t passage = 0; passage < query.passages.size(); ++passage) {
    const int64_t slices = std::ssize(query.passages[passage].heard);
    const int64_t count = (slices + kLongestSoundSlot - 1) / kLongestSoundSlot;
    for (int64_t slot = 0; slot < count; ++slot)
      slots.push_back({passage, slices * slot / count, slices * (slot + 1) / count});
  }
  return slots;
}

std::vector<SoundProbe> probesOf(const Soundtrack& query, const SoundSlot& slot, bool thorough) {
  std::vector<SoundProbe> probes;
  addPlainProbes(query, slot, thorough, probes);
  addGuessedProbes(query, slot, probes);
  radixSort(probes, Landmark::kWordBits, [](const SoundProbe& probe) { return probe.word; });
  return probes;
}

std::vector<SoundProbe> sparseProbesOf(const Soundtrack& query, const SoundSlot& slot, bool any_speed) {
  constexpr int64_t kLandmarksPerSlot = 384;
  std::vector<SoundProbe> probes;
  for (int64_t slice = slot.begin; slice < slot.end; ++slice) {
    for (const Landmark& landmark :
         landmarksOf(query.peaks(slot.passage, slice), query.peaks(slot.passage, slice + 1),
                     kLandmarksPerSlot / (slot.end - slot.begin)))
      probes.push_back(
          {landmark.word(), static_cast<uint16_t>((slice - slot.begin) * kSliceFrames + landmark.frame)});
  }
  if (any_speed) addGuessedProbes(query, slot, probes);
  radixSort(probes, Landmark::kWordBits, [](const SoundProbe& probe) { return probe.word; });
  return probes;
}

std::vector<SoundSeed> findSoundSeeds(std::span<const Index> indexes, std::span<const SoundProbe> probes,
                                      int least_votes) {
  std::vector<VotedBin> tallies;
  std::mutex mutex;
  const auto keep = [&](std::vector<VotedBin> some, const std::vector<size_t>& numbers) {
    const std::lock_guard lock(mutex);
    for (VotedBin& tally : some) tally.index = numbers.at(tally.index);
    tallies.insert(tallies.end(), some.begin(), some.end());
  };
  askShards(
      indexes,
      [&](const std::vector<size_t>& numbers) {
        std::vector<Index> here;
        here.reserve(numbers.size());
        for (const size_t number : numbers) here.push_back(indexes[number]);
        keep(countVotes(here, probes, least_votes), numbers);
      },
      [&](const std::string& host, const std::vector<size_t>& numbers, const std::vector<Shard>& shards) {
        keep(kCountVotes.call(host, {shards, {probes.begin(), probes.end()}, least_votes}), numbers);
      });
  return seedsOf(std::move(tallies), [&](SoundSeed& seed) {
    const Index index = indexes[seed.reference.index].ofSound();
    seed.reference.video = index.videoOf(static_cast<uint32_t>(seed.frame / kSliceFrames));
    seed.frame -= static_cast<double>(index.firstKeyframe(seed.reference.video)) * kSliceFrames;
  });
}

Procedures soundProcedures() { return {kCountVotes.served()}; }

LandmarkList::LandmarkList(const Soundtrack& reference, Span part) : slices_(reference.outline().slices()) {
  std::vector<std::pair<uint32_t, uint32_t>> postings;
  for (size_t number = 0; number < reference.outline().passages.size(); ++number) {
    const SoundPassage& passage = reference.passage(number);
    const auto sliceAt = [&](double time) {
      return static_cast<int64_t>(
          std::clamp<double>(passage.frameAt(time) / kSliceFrames, 0, static_cast<double>(passage.slices())));
    };
    for (int64_t slice = sliceAt(part.start); slice <= sliceAt(part.end); ++slice) {
      reference.release();
      for (const Landmark& landmark :
           landmarksOf(reference.peaks(number, slice), reference.peaks(number, slice + 1)))
        postings.emplace_back(landmark.word(),
                              (reference.firstSlice(number) + slice) * kSliceFrames + landmark.frame);
    }
  }
  radixSort(postings, Landmark::kWordBits, [](const auto& posting) { return posting.first; });
  for (const auto& [word, frame] : postings) {
    words_.push_back(word);
    frames_.push_back(frame);
  }
}

std::vector<SoundSeed> LandmarkList::findSeeds(std::span<const SoundProbe> probes) const {
  BallotBox box(slices_, probes, 0);
  for (auto from = words_.begin(); const SoundProbe& probe : probes) {
    const auto [first, end] = std::equal_range(from, words_.end(), probe.word);
    box.vote(probe, std::span(frames_).subspan(first - words_.begin(), end - first));
    from = first;
  }
  std::vector<VotedBin> tallies;
  box.count(0, kLeastSoundVotes, tallies);
  return seedsOf(std::move(tallies), [](SoundSeed&) {});
}

}  // namespace micc
