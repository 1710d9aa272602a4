#include "libmicc/query/decode.h"

#include "libmicc/video/read_keyframes.h"
#include "libmicc/video/video_proto.h"
#include "proto/cluster.pb.h"

namespace micc {
namespace {

constexpr double kThumbnailInterval = 1.0 / 12;
// Seconds from which a query has evidence to spare, and keeps half of its thumbnails: 200 MB an hour.
constexpr double kLongQuery = 120;
// Enough to check a copy that fills a third of the query's width against a stored thumbnail.
constexpr int kQueryThumbnailArea = 128 * 72;
// A query's features take no space, and an inset has to share them with what surrounds it.
constexpr double kExtraFeatures = 1.6;
// The first seconds are described twice as often, since a short query has few chances to match.
constexpr double kShortQuery = 4;

// Which of a query's many frames are described, and which only give a thumbnail.
class FrameChooser {
 public:
  explicit FrameChooser(double interval) : interval_(std::min(interval, 1.0)) {}

  Thinning::Use operator()(double time) {
    if (time > kLongQuery && time - previous_ < 1.5 * kThumbnailInterval) return Thinning::Use::kNone;
    previous_ = time;
    if (time < due_ - kThumbnailInterval / 2) return Thinning::Use::kReduced;
    due_ = std::max(due_, time - kThumbnailInterval) + interval_ / (time < kShortQuery ? 2 : 1);
    return Thinning::Use::kWhole;
  }

 private:
  double interval_;
  double previous_ = 0;
  double due_ = 0;
};

Query queryOfFile(const std::string& path, const FeatureSettings& settings, const Quantiser& quantiser,
                  const CodingOptions& coding) {
  const double interval = settings.keyframes.interval;
  QueryBuilder builder(quantiser, kThumbnailInterval, coding);
  FeatureOptions features = settings.features;
  features.max_features = std::min(kMostFeatures, static_cast<int>(features.max_features * kExtraFeatures));
  const KeyframeWork describe = [&](const Keyframe& keyframe) -> KeyframeDelivery {
    const Image& picture = keyframe.picture;
    FrameFeatures frame{keyframe.time, picture.width, picture.height,
                        keyframe.reduced ? Features() : extractFeatures(picture, features),
                        keyframe.reduced ? picture : shrink(picture, kQueryThumbnailArea)};
    return
        [&, frame = std::move(frame)](const std::vector<Glimpse>&) mutable { builder.add(std::move(frame)); };
  };
  return builder.finish(
      path, readKeyframes(path, {std::min(interval, kThumbnailInterval), settings.keyframes.area}, describe,
                          {}, {FrameChooser(interval), kQueryThumbnailArea}));
}

}  // namespace

DecodedQuery decodeQuery(const std::string& path, const FeatureSettings& settings, const Quantiser& quantiser,
                         const CodingOptions& coding) {
  try {
    DecodedQuery decoded{queryOfFile(path, settings, quantiser, coding)};
    if (const std::string& damage = decoded.query->entry.facts.damage; !damage.empty())
      decoded.error.emplace(path, damage);
    return decoded;
  } catch (const FileError& error) {
    return {.error = error, .not_video = dynamic_cast<const NotVideoError*>(&error) != nullptr};
  }
}

void writeQuery(const DecodedQuery& decoded, RecordWriter& writer) {
  proto::QueryPiece piece;
  proto::QueryPiece::End end;
  if (decoded.query) {
    const auto& [entry, postings, words_per_feature, thumbnails, stored] = *decoded.query;
    for (size_t number = 0; number < thumbnails.size(); ++number) {
      piece.set_thumbnail(thumbnails.at(number));
      writer.write(piece);
    }
    for (size_t keyframe = 0; keyframe < postings.keyframes(); ++keyframe) {
      piece.mutable_postings()->assign(asBytes(postings.read(keyframe, keyframe + 1)));
      writer.write(piece);
    }
    *end.mutable_facts() = toProto(entry.facts);
    end.mutable_keyframe_times()->Assign(entry.keyframe_times.begin(), entry.keyframe_times.end());
    end.mutable_thumbnail_times()->Assign(entry.thumbnail_times.begin(), entry.thumbnail_times.end());
    for (const bool blank : entry.blank) end.add_blank(blank);
    end.set_words_per_feature(words_per_feature);
  }
  if (decoded.error) end.set_cause(decoded.error->cause());
  end.set_not_video(decoded.not_video);
  *piece.mutable_end() = std::move(end);
  writer.write(piece);
}

DecodedQuery readQuery(const std::string& path, RecordReader& reader) {
  Query query;
  proto::QueryPiece piece;
  while (!piece.has_end()) {
    if (!reader.next(piece)) reader.fail("corrupt: the query " + path + " is missing");
    if (piece.has_thumbnail()) query.thumbnails.append(piece.thumbnail());
    std::vector<Posting> postings;
    appendValues(piece.postings(), postings);
    if (piece.has_postings()) query.postings.append(postings);
  }
  const proto::QueryPiece::End& end = piece.end();
  query.entry = {path,
                 fromProto(end.facts()),
                 {end.keyframe_times().begin(), end.keyframe_times().end()},
                 {end.thumbnail_times().begin(), end.thumbnail_times().end()},
                 {end.blank().begin(), end.blank().end()}};
  query.words_per_feature = end.words_per_feature();
  DecodedQuery decoded{.not_video = end.not_video()};
  if (end.has_facts()) decoded.query = std::move(query);
  if (!end.cause().empty()) decoded.error.emplace(path, end.cause());
  return decoded;
}

}  // namespace micc
