#include "libmicc/report/illustrate.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "libmicc/index/thumbnails.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/library/selection.h"
#include "libmicc/video/jpeg.h"
#include "libmicc/video/video_proto.h"
#include "libmicc/video/worker_pool.h"
#include "proto/worker.pb.h"

namespace micc {
namespace {

constexpr int kLargePictureArea = 384 * 216;
constexpr int kSmallPictureArea = 96 * 54;
// Times in tables are rounded, and a frame is shown from its own time on.
constexpr double kFrameSlackSeconds = 0.02;

struct PictureRequest {
  size_t file;
  double time;
  bool large;

  auto operator<=>(const PictureRequest&) const = default;  // NOLINT(modernize-use-nullptr)
};

// The thumbnail nearest to `time` that is not blank, if there is one within `span`.
std::optional<size_t> nearestShown(const VideoEntry& entry, double time, Span span) {
  std::optional<size_t> best;
  const std::vector<double>& times = entry.thumbnail_times;
  for (size_t i = 0; i < times.size(); ++i) {
    if (entry.blank[i] || times[i] < span.start || times[i] > span.end) continue;
    if (!best || std::abs(times[i] - time) < std::abs(times[*best] - time)) best = i;
  }
  return best;
}

void serveFrames(Worker& worker) {
  worker.serve([&](const WorkerJob& job) {
    proto::ShownFrame shown;
    shown.ParseFromString(job.details);
    FrameReader reader(job.files[0], {.heartbeat = worker.heartbeat()});
    reader.skipTo(shown.time() - kFrameSlackSeconds);
    const std::optional<Frame> frame = reader.next();
    if (!frame) throw FileError(job.files[0], fmt::format("no picture at {:.2f} s", shown.time()));
    shown.set_time(frame->time);
    shown.set_jpeg(encodeJpeg(colourPicture(*frame, evenSizeWithin(frame->shown, shown.area()))));
    *shown.mutable_facts() = toProto(reader.facts());
    worker.channel().send(shown);
  });
}

class Illustrator {
 public:
  Illustrator(Sheet& sheet, const Library* library, const WorkLimits& limits)
      : sheet_(sheet), library_(library), ids_(sheet.files.size()), pool_(serveFrames, limits) {}

  void describeFiles() {
    parallelFor(sheet_.files.size(), 64, [&](size_t begin, size_t end) {
      for (size_t number = begin; number < end; ++number) describe(number);
    });
  }

  void requestPictures(SheetRow& row, bool large) {
    const SheetStretch shown = shownStretch(row);
    double time = (shown.own.start + shown.own.end) / 2;
    if (const std::optional<Index::Video> video = stored(row.file)) {
      const double quarter = shown.own.length() / 4;
      if (const auto number = nearestShown(video->entry, time, {time - quarter, time + quarter}))
        time = video->entry.thumbnail_times[*number];
    }
    double share = shown.own.length() > 0 ? (time - shown.own.start) / shown.own.length() : 0.5;
    if (row.edits.find("reversed") != std::string::npos) share = 1 - share;
    row.beside_picture = request({row.beside, std::lerp(shown.beside.start, shown.beside.end, share), large});
    row.own_picture = row.relation == "identical" ? row.beside_picture : request({row.file, time, large});
  }

  void makePictures() {
    Progress progress("pictures", static_cast<double>(requests_.size()));
    std::vector<std::string> lacking;
    pool_.pipelineOver(
        requests_, [&](const PictureRequest& request) { return make(request); },
        [&](Made made) {
          const size_t number = requests_[sheet_.pictures.size()].file;
          SheetFile& file = sheet_.files[number];
          if (made.facts && !ids_[number]) file.facts = std::move(*made.facts);
          if (made.picture.jpeg.empty() && !made.fault.empty()) lacking.push_back(std::move(made.fault));
          sheet_.pictures.push_back(std::move(made.picture));
          progress.advance();
        });
    if (!lacking.empty())
      report(fmt::format("{} of {} pictures are missing; the first: {}", lacking.size(), requests_.size(),
                         lacking[0]));
  }

 private:
  struct Made {
    SheetPicture picture;
    std::optional<VideoFacts> facts = {};
    std::string fault = {};
  };

  void describe(size_t number) {
    SheetFile& file = sheet_.files[number];
    const std::optional<FileStamp> stamp = stampOf(file.path);
    file.present = stamp.has_value();
    if (stamp) file.bytes = stamp->size;
    if (!library_) return;
    std::optional<ContentId> content = library_->contentAt(file.path);
    if (!stamp) {
      if (const std::optional<NameRow> name =
              library_->catalogue().name(storedPath(library_->catalogue(), file.path))) {
        content = name->content;
        file.bytes = name->stamp.size;
      }
    }
    if (content) ids_[number] = library_->video(*content);
    if (const std::optional<Index::Video> video = stored(number)) file.facts = video->entry.facts;
  }

  std::optional<Index::Video> stored(size_t file) const {
    const std::optional<VideoId>& id = ids_[file];
    if (!id) return std::nullopt;
    return library_->segments()[id->index].video(id->video);
  }

  SheetStretch shownStretch(const SheetRow& row) const {
    if (row.stretches.empty())
      return {{0, sheet_.files[row.beside].facts.duration}, {0, sheet_.files[row.file].facts.duration}};
    return std::ranges::max(row.stretches, {}, [](const SheetStretch& one) { return one.own.length(); });
  }

  size_t request(const PictureRequest& wanted) {
    const auto [place, is_new] = numbers_.try_emplace(wanted, requests_.size());
    if (is_new) requests_.push_back(wanted);
    return place->second;
  }

  Made make(const PictureRequest& request) {
    Made made = request.large || !ids_[request.file] ? decode(request) : Made{{request.time, ""}};
    if (made.picture.jpeg.empty()) made.picture = thumbnail(request).value_or(made.picture);
    return made;
  }

  Made decode(const PictureRequest& request) {
    if (const std::lock_guard lock(mutex_); given_up_.contains(request.file)) return {{request.time, ""}};
    proto::ShownFrame shown;
    shown.set_area(request.large ? kLargePictureArea : kSmallPictureArea);
    shown.set_time(request.time);
    const std::optional<JobFault> fault =
        pool_.run({{sheet_.files[request.file].path}, shown.SerializeAsString()},
                  [&](Channel& reply) { reply.next(shown); });
    if (!fault) return {{shown.time(), shown.jpeg()}, fromProto(shown.facts())};
    if (!fault->ended_worker) return {{request.time, ""}, {}, fault->error.what()};
    if (const std::lock_guard lock(mutex_); given_up_.insert(request.file).second)
      report(fault->error.what());
    return {{request.time, ""}};
  }

  std::optional<SheetPicture> thumbnail(const PictureRequest& request) const {
    const std::optional<VideoId>& id = ids_[request.file];
    if (!id) return std::nullopt;
    const Index& segment = library_->segments()[id->index];
    const Index::Video video = segment.video(id->video);
    const std::optional<size_t> number = nearestShown(video.entry, request.time, {0, INFINITY});
    if (!number) return std::nullopt;
    const Image image =
        segment.thumbnails(video, *number / kThumbnailsPerChunk)[*number % kThumbnailsPerChunk];
    if (image.pixels.empty()) return std::nullopt;
    return SheetPicture{video.entry.thumbnail_times[*number], encodeJpeg(colourPicture(image))};
  }

  Sheet& sheet_;
  const Library* library_;
  std::vector<std::optional<VideoId>> ids_;
  std::vector<PictureRequest> requests_;
  std::map<PictureRequest, size_t> numbers_;
  WorkerPool pool_;
  std::mutex mutex_;
  std::set<size_t> given_up_;  // files that have ended a worker; each further picture might cost a time-out
};

}  // namespace

void illustrateSheet(Sheet& sheet, const Library* library, size_t large_pairs, const WorkLimits& limits) {
  Illustrator illustrator(sheet, library, limits);
  illustrator.describeFiles();
  size_t pairs = 0;
  for (SheetCard& card : sheet.cards) {
    for (SheetRow& row : card.rows) illustrator.requestPictures(row, pairs++ < large_pairs);
  }
  illustrator.makePictures();
}

}  // namespace micc
