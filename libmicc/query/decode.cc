#include "libmicc/query/decode.h"

#include <algorithm>
#include <tuple>

#include "libmicc/index/index_features.h"
#include "libmicc/query/query_frames.h"
#include "libmicc/sound/fingerprinter.h"
#include "libmicc/video/byte_source.h"
#include "libmicc/video/file_kind.h"
#include "libmicc/video/read_keyframes.h"

namespace micc {
namespace {

// A still image is cheap, and may be a page or a contact sheet with a frame in a small part of it. So it gets
// this many times the pixels.
constexpr int kStillEnlargement = 9;

// The features of the whole picture at the index's size, and then those of finer detail.
FrameFeatures describeStill(const Keyframe& keyframe, int area, FeatureOptions options) {
  const Image& large = keyframe.picture;
  const Image usual = shrink(large, area);
  FrameFeatures frame{keyframe.time, usual.width, usual.height, extractFeatures(usual, options),
                      shrink(large, kStillEnlargement * kQueryThumbnailArea)};
  const float zoom = static_cast<float>(usual.width) / static_cast<float>(large.width);
  options.max_features = std::min(kMostFeatures, static_cast<int>(options.max_features / (2 * zoom * zoom)));
  const Features fine = extractFeatures(large, options);
  for (const auto& [x, y, a11, a12, a21, a22] : fine.keypoints)
    frame.features.keypoints.push_back(
        {(x + 0.5F) * zoom - 0.5F, (y + 0.5F) * zoom - 0.5F, a11 * zoom, a12 * zoom, a21 * zoom, a22 * zoom});
  frame.features.descriptors.insert(frame.features.descriptors.end(), fine.descriptors.begin(),
                                    fine.descriptors.end());
  return frame;
}

// An upload or a pipe has no name to go by.
bool isStillImage(const std::string& path) {
  if (const NameKind kind = kindOfName(path); kind != NameKind::kUnclear) return kind == NameKind::kStill;
  std::string head(kSignatureBytes, '\0');
  head.resize(openSource(path)->readAt(0, head));
  return startsLike({.video = false, .image = true}, head);
}

// The details of a job that wants the changes too, and an interval that no frame rate is beyond.
constexpr const char* kEveryFrame = "every frame";
constexpr double kEveryFrameInterval = 0.001;

// Picks frames about an interval apart from all of a video's.
class FrameGrid {
 public:
  explicit FrameGrid(double interval) : interval_(interval) {}

  bool takes(double time) {
    if (time < due_ - interval_ / 4) return false;
    due_ = std::max(due_, time - interval_ / 2) + interval_;
    return true;
  }

 private:
  double interval_;
  double due_ = 0;
};

// Has all frames decoded, of which `usual` is asked about those that it would have been.
Thinning withEveryFrame(Thinning usual, double interval) {
  usual.use = [use = usual.use, grid = FrameGrid(interval)](double time) mutable {
    return grid.takes(time) && use(time) == Thinning::Use::kWhole ? Thinning::Use::kWhole
                                                                  : Thinning::Use::kReduced;
  };
  return usual;
}

Query picturesOfFile(const std::string& path, const Coder& coder, const Heartbeat& heartbeat,
                     SoundListener* sound, ChangeMeter* meter) {
  const FeatureSettings& settings = coder.settings.features;
  QueryBuilder builder(coder.quantiser, kThumbnailInterval, coder.settings.coding);
  const FeatureOptions features = queryFeatures(settings);
  const int area = settings.keyframes.area;
  const bool still = isStillImage(path) && area <= KeyframeOptions().area;
  const double interval = queryKeyframes(settings).interval;
  const Thinning thinning =
      meter ? withEveryFrame(queryThinning(settings), interval) : queryThinning(settings);
  const Thinning again = queryThinning(settings);
  FrameGrid grid(interval);
  const KeyframeWork describe = [&](const Keyframe& keyframe) -> KeyframeDelivery {
    heartbeat();
    const bool large = still && area > 0 && keyframe.picture.pixels.size() > size_t{2} * area;
    FrameFeatures frame =
        large ? describeStill(keyframe, area, features) : describeQueryFrame(keyframe, features);
    return [&, frame = std::move(frame)](const std::vector<Glimpse>&) mutable {
      if (meter) meter->add(frame.time, frame.thumbnail);
      const bool kept = !meter || (grid.takes(frame.time) && again.use(frame.time) != Thinning::Use::kNone);
      if (kept || !frame.features.keypoints.empty()) builder.add(std::move(frame));
    };
  };
  return builder.finish(
      path,
      readKeyframes(path, {meter ? kEveryFrameInterval : interval, still ? kStillEnlargement * area : area},
                    describe, heartbeat, thinning, sound));
}

Query queryOfFile(const std::string& path, const Coder& coder, const Heartbeat& heartbeat,
                  ChangeMeter* meter) {
  if (!coder.settings.features.sound) return picturesOfFile(path, coder, heartbeat, nullptr, meter);
  Fingerprinter fingerprinter(Fingerprinter::Use::kQuery);
  SoundListener& sound = fingerprinter.listener();
  Query query = coder.settings.pictures ? picturesOfFile(path, coder, heartbeat, &sound, meter)
                                        : Query{{path, readSound(path, sound, heartbeat), {}, {}, {}}};
  std::tie(query.entry.sound, query.sound) = fingerprinter.finish(query.entry.facts).parts();
  return query;
}

void serveQueries(Worker& worker) {
  const Coder coder(worker.channel());
  worker.serve([&](const WorkerJob& job) {
    ChangeMeter meter;
    const bool every_frame = job.details == kEveryFrame;
    DecodedQuery decoded{
        queryOfFile(job.files[0], coder, worker.heartbeat(), every_frame ? &meter : nullptr)};
    if (const std::string& damage = decoded.query->entry.facts.damage; !damage.empty())
      decoded.error.emplace(job.files[0], damage);
    writeQuery(decoded, [&](const Message& piece) { worker.channel().send(piece); });
    if (every_frame) worker.channel().sendBytes(asBytes(meter.changes()));
  });
}

}  // namespace

QueryDecoder::QueryDecoder(const Vocabulary& vocabulary, const CoderSettings& settings,
                           const WorkLimits& limits)
    : WorkerPool(serveQueries, limits, coderGreeting(vocabulary, settings)) {}

DecodedQuery QueryDecoder::decode(const std::string& path) {
  return decodeJob({{path}}, [](Channel&) {});
}

DecodedQuery QueryDecoder::decode(const std::string& path, std::vector<FrameChange>& changes) {
  return decodeJob({{path}, kEveryFrame}, [&](Channel& reply) {
    changes.clear();
    appendValues(reply.nextBytes(), changes);
  });
}

DecodedQuery QueryDecoder::decodeJob(const WorkerJob& job, const Talk& read_more) {
  std::optional<DecodedQuery> decoded;
  const std::optional<JobFault> fault = run(job, [&](Channel& reply) {
    decoded = readQuery(job.files[0], [&](Message& piece) { return reply.next(piece); });
    if (decoded) read_more(reply);
  });
  if (fault) return {.error = fault->error, .not_video = fault->blame == JobFault::Blame::kNotVideo};
  return std::move(decoded).value();
}

std::string whyUnsearchable(const VideoEntry& query, const SearchOptions& options) {
  if (options.seeksSoundOf(query) && query.sound.isUsable()) return "";
  if (!query.facts.isSoundAlone() && options.by != SearchBy::kSound) return whyUnusable(query);
  return options.by == SearchBy::kPicture ? kOnlySound : kNoUsableSound;
}

void writeQuery(const DecodedQuery& decoded, const PieceSink& write) {
  proto::VideoPiece last;
  proto::VideoPiece::End& end = *last.mutable_end();
  if (decoded.error) end.set_cause(decoded.error->cause());
  end.set_not_video(decoded.not_video);
  if (!decoded.query) return write(last);
  const Query& query = *decoded.query;
  end.set_words_per_feature(query.words_per_feature);
  writePieces(query.entry, query.thumbnails, query.postings, query.sound, end, write);
}

std::optional<DecodedQuery> readQuery(const std::string& path, const PieceSource& read) {
  Query query;
  const auto end = readPieces(read, query.entry, query.thumbnails, query.postings, query.sound);
  if (!end) return std::nullopt;
  query.entry.path = path;
  query.words_per_feature = end->words_per_feature();
  DecodedQuery decoded{.not_video = end->not_video()};
  if (end->has_facts()) decoded.query = std::move(query);
  if (!end->cause().empty()) decoded.error.emplace(path, end->cause());
  return decoded;
}

}  // namespace micc
