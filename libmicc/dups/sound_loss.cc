#include <algorithm>
#include <cmath>

#include "libmicc/dups/close_check.h"
#include "libmicc/dups/sound_difference.h"
#include "libmicc/dups/track_reader.h"

namespace micc {
namespace {

// Sound is aligned a piece at a time, so that it may drift.
constexpr int64_t kSoundPiece = 4 * kSoundRate;
constexpr auto kSoundSlack = static_cast<int64_t>(kOffsetSlack * kSoundRate);
static_assert(2 * kSoundPiece < SoundComparer::kLongest &&
              kSoundPiece + 2 * kSoundSlack <= SoundComparer::kLongest);
// So that the last piece is long enough to be judged.
constexpr int64_t kSoundOverlap = kSoundRate / 2;
// Coders pad and fade the ends of a track by about this much.
constexpr int64_t kSoundEdge = kSoundRate / 10;

// Two channels that are nearly the same are as good as one.
bool hasMoreChannels(const MonoReader& own, const MonoReader* kept) {
  constexpr double kAudibleStereo = 0.02;
  constexpr double kClearlyWider = 4;
  return (kept && own.channels() > std::max(2, kept->channels())) ||
         own.stereoShare() > kAudibleStereo + kClearlyWider * (kept ? kept->stereoShare() : 0);
}

// Without `kept`, only silence is no loss.
Loss lossOfTrack(const SoundComparer& comparer, MonoReader& own, MonoReader* kept, double offset) {
  int64_t lag = std::llround(offset * kSoundRate);
  for (int64_t first = kSoundEdge; !own.endsBy(first + kSoundOverlap); first += kSoundPiece - kSoundOverlap) {
    std::vector<float> piece = own.samples(first, kSoundPiece + kSoundEdge);
    while (!piece.empty() && own.endsBy(first + std::ssize(piece) - 1)) piece.pop_back();
    piece.resize(std::max<int64_t>(0, std::ssize(piece) - kSoundEdge));
    const size_t length = piece.size() + 2 * kSoundSlack;
    const std::vector<float> around =
        kept ? kept->samples(first + lag - kSoundSlack, length) : std::vector<float>(length);
    const size_t start = comparer.align(piece, around);
    if (const std::optional<size_t> at = comparer.firstDifference(piece, std::span(around).subspan(start)))
      return {LossKind::kSound, static_cast<double>(first + *at) / kSoundRate};
    lag += static_cast<int64_t>(start) - kSoundSlack;
  }
  if (!own.isDecodable()) return {LossKind::kUnreadable};
  return {hasMoreChannels(own, kept) ? LossKind::kChannels : LossKind::kNothing};
}

}  // namespace

Loss soundLoss(const CheckedPair& pair) {
  const LogWatch silence(nullptr);
  const size_t own_tracks = ProbedFile(pair.own, pair.own_heartbeat).tracks(AVMEDIA_TYPE_AUDIO).size();
  if (own_tracks == 0) return {};
  const size_t kept_tracks = ProbedFile(pair.kept, pair.kept_heartbeat).tracks(AVMEDIA_TYPE_AUDIO).size();
  const SoundComparer comparer;
  for (size_t track = 0; track < own_tracks; ++track) {
    Loss loss;
    for (size_t tried = 0; tried == 0 || (loss && tried < kept_tracks); ++tried) {
      MonoReader own(pair.own, track, pair.own_heartbeat);
      const auto kept = kept_tracks > 0 ? std::make_unique<MonoReader>(
                                              pair.kept, (track + tried) % kept_tracks, pair.kept_heartbeat)
                                        : nullptr;
      loss = lossOfTrack(comparer, own, kept.get(), pair.stretch.offset());
    }
    if (loss) return loss;
  }
  return {};
}

}  // namespace micc
