#include "libmicc/report/illustrate.h"
#include "libmicc/cluster/hosted_name.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "libmicc/dups/folder_listing.h"
#include "libmicc/index/thumbnails.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/library/selection.h"
#include "libmicc/sound/relief_picture.h"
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
  bool sound;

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
    if (shown.sound()) {
      std::optional<Image> picture = reliefPicture(job.files[0], shown.time(), worker.heartbeat());
      if (!picture) throw FileError(job.files[0], fmt::format("no sound at {:.2f} s", shown.time()));
      shown.set_jpeg(encodeJpeg(colourPicture(std::move(*picture))));
      return worker.channel().send(shown);
    }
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

  void requestPictures(SheetRow& row, bool large, bool several) {
    const SheetStretch shown = shownStretch(row);
    const bool reversed = row.edits.find("reversed") != std::string::npos;
    const auto shareOf = [](double time, Span span) {
      return span.length() > 0 ? std::clamp((time - span.start) / span.length(), 0.0, 1.0) : 0.5;
    };
    const auto inOwn = [&](double share) { return reversed ? 1 - share : share; };
    // At a share of the stretch as the other file has it.
    const bool by_sound = row.by == "sound" || sheet_.files[row.file].facts.isSoundAlone();
    const auto add = [&](double share, bool sound = false) {
      sound |= by_sound;
      const size_t beside =
          request({row.beside, std::lerp(shown.beside.start, shown.beside.end, share), large, sound});
      const double time = std::lerp(shown.own.start, shown.own.end, inOwn(share));
      row.moments.push_back(
          {beside, row.relation == "identical" ? beside : request({row.file, time, large, sound})});
    };
    // The reason gives whole seconds. A difference at the very start mostly lasts throughout.
    constexpr double kIntoTheSecond = 0.4;
    const double differs = row.differs_at.value_or(0) + kIntoTheSecond;
    if (row.differs_at > 0 && shown.own.holds(differs)) {
      add(inOwn(shareOf(differs, shown.own)));
    } else {
      add(shareOf(middleOf(row.beside, shown.beside), shown.beside));
    }
    if (!several) return;
    for (const double share : {0.1, 0.35, 0.65, 0.9}) add(share);
    if (row.by == "both" || row.edits.find("other-sound") != std::string::npos) add(0.5, true);
  }

  bool gaveUpNone() const { return given_up_.empty(); }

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

  // Near the middle, and not blank. The copies of one file mostly share this picture of it.
  double middleOf(size_t file, Span span) const {
    const double time = (span.start + span.end) / 2;
    const double quarter = span.length() / 4;
    const std::optional<Index::Video> video = stored(file);
    const auto number =
        video ? nearestShown(video->entry, time, {time - quarter, time + quarter}) : std::nullopt;
    return number ? video->entry.thumbnail_times[*number] : time;
  }

  SheetStretch shownStretch(const SheetRow& row) const {
    if (row.stretches.empty())
      return {{0, sheet_.files[row.beside].facts.duration}, {0, sheet_.files[row.file].facts.duration}};
    return std::ranges::max(row.stretches, {}, [](const SheetStretch& one) { return one.own.length(); });
  }

  size_t request(PictureRequest wanted) {
    wanted.time = std::round(wanted.time * 1000) / 1000;
    const auto [place, is_new] = numbers_.try_emplace(wanted, requests_.size());
    if (is_new) requests_.push_back(wanted);
    return place->second;
  }

  Made make(const PictureRequest& request) {
    if (request.sound) {
      Made made = request.large ? decode(request) : Made{{request.time, ""}};
      return {{request.time, std::move(made.picture.jpeg), true}, {}, std::move(made.fault)};
    }
    Made made = request.large || !ids_[request.file] ? decode(request) : Made{{request.time, ""}};
    if (made.picture.jpeg.empty()) made.picture = thumbnail(request).value_or(made.picture);
    return made;
  }

  Made decode(const PictureRequest& request) {
    if (splitHostedName(sheet_.files[request.file].path)) return {{request.time, ""}};
    if (const std::lock_guard lock(mutex_); given_up_.contains(request.file)) return {{request.time, ""}};
    proto::ShownFrame shown;
    shown.set_area(request.large ? kLargePictureArea : kSmallPictureArea);
    shown.set_time(request.time);
    shown.set_sound(request.sound);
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

bool browsersPlay(const SheetFile& file) {
  return matchesAny("*.mp4|*.m4v|*.mov|*.webm", foldName(file.path)) &&
         matchesAny("h264|vp[89]|av1", file.facts.codec);
}

std::set<const SheetRow*> rowsWithSeveralMoments(const Sheet& sheet, std::span<SheetRow*> rows, size_t most) {
  std::vector<const SheetRow*> wanting;
  for (const SheetRow* row : rows) {
    if (row->relation != "identical" && !sheet.files[row->file].facts.still &&
        !sheet.files[row->beside].facts.still)
      wanting.push_back(row);
  }
  std::ranges::stable_sort(wanting, {}, [&](const SheetRow* row) {
    return browsersPlay(sheet.files[row->file]) && browsersPlay(sheet.files[row->beside]);
  });
  wanting.resize(std::min(wanting.size(), most));
  return {wanting.begin(), wanting.end()};
}

}  // namespace

bool illustrateSheet(Sheet& sheet, const Library* library, const PictureBudget& budget,
                     const WorkLimits& limits) {
  Illustrator illustrator(sheet, library, limits);
  illustrator.describeFiles();
  std::vector<SheetRow*> rows;
  for (SheetCard& card : sheet.cards) {
    for (SheetRow& row : card.rows) rows.push_back(&row);
  }
  const size_t sharp = std::min(rows.size(), budget.sharp);
  const std::set<const SheetRow*> several =
      rowsWithSeveralMoments(sheet, {rows.data(), sharp}, budget.several);
  for (size_t i = 0; i < rows.size(); ++i)
    illustrator.requestPictures(*rows[i], i < sharp, several.contains(rows[i]));
  illustrator.makePictures();
  return illustrator.gaveUpNone();
}

}  // namespace micc
