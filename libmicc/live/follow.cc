#include "libmicc/live/follow.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <deque>
#include <utility>

#include "libmicc/live/airings.h"
#include "libmicc/live/recent_search.h"
#include "libmicc/live/stream_decoder.h"
#include "libmicc/query/match_table.h"
#include "libmicc/search/searcher.h"

namespace micc {
namespace {

using WallTime = std::chrono::system_clock::time_point;

// All in seconds of the stream. An airing is over once this much has followed it, as the pieces of a stretch
// in a file are joined across such a gap.
constexpr double kAiringGap = 1.8;
// The same if the reference has ended, where it is only the cut that has to be seen.
constexpr double kPlayedOutGap = 1;
// Searches must come more often than the first, or an airing that goes on would seem to be over.
constexpr double kSearchInterval = 1.5;
// Damage spoils the pictures up to the next entry, and encoders put one every ten seconds at least.
constexpr double kLongestDamage = 12;
// Damage this soon after the end of a stretch may be what has ended it.
constexpr double kDamageReach = 0.5;
constexpr double kDamageReportInterval = 60;
// Seconds on the clock after which a stream has stopped. One that comes in segments pauses for up to ten.
constexpr double kLongestSilenceOfStream = 15;

volatile std::sig_atomic_t stop_requested = 0;

std::string clockText(WallTime time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(seconds)),
                     std::chrono::floor<std::chrono::milliseconds>(time - seconds).count());
}

std::vector<std::string> airingColumns() {
  std::vector<std::string> columns = matchColumns();
  columns.insert(columns.end(), {"clock_start", "clock_end"});
  return columns;
}

class Follower {
 public:
  Follower(const std::string& path, double idle_seconds, CurrentReferences& references,
           const AnswerOptions& options, Output& output)
      : name_(options.pipe_name.empty() ? path : options.pipe_name),
        idle_seconds_(idle_seconds),
        current_(references),
        options_(options.search),
        table_(output, options.format, airingColumns(), false),
        feed_(path, [this](double silence) { return goesOn(silence); }),
        decoder_(name_, references_.vocabulary, {references_.settings, options_.coding(), options.device},
                 options.limits) {}

  AnswerCounts run() {
    for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { stop_requested = 1; });
    table_.flush();
    try {
      while (feed_.nextPiece()) followPiece();
    } catch (const std::system_error&) {
      // Ctrl-C also ends the process that starts workers.
      if (!stop_requested) throw;
    }
    if (recent_.empty() && !stop_requested) throw FileError(name_, "it ended before any picture came");
    closeAll();
    AnswerCounts counts = table_.counts();
    counts.answered = 1;
    return counts;
  }

 private:
  // What is known of the stream up to a time, from the one before.
  struct Moment {
    double time;
    bool doubtful;
    WallTime arrival;
  };

  void followPiece() {
    const std::optional<FileError> fault =
        decoder_.decodePiece(feed_, [&](const StreamPart& part) { take(part); });
    if (stop_requested || (!fault && !feed_.wouldDrop())) return;
    if (fault && recent_.empty()) throw FileError(*fault);
    if (std::exchange(lost_, true)) return;
    table_.add({.name = name_,
                .fault = fmt::format("lost at {:.1f} s{}: {}", decoder_.end(),
                                     feed_.wouldDrop() ? ", until its writer starts again" : "",
                                     fault ? fault->cause() : "the container is damaged")});
  }

  bool goesOn(double silence) {
    if (silence > kLongestSilenceOfStream && !std::exchange(silent_, true)) {
      closeAll();
      report(fmt::format("{}: nothing has come for {} s; still waiting", name_, kLongestSilenceOfStream));
    }
    return !stop_requested && silence < idle_seconds_;
  }

  void take(const StreamPart& part) {
    lost_ = silent_ = false;
    recent_.add(part.query);
    const Span window = recent_.window();
    moments_.push_back({window.end, part.doubtful, feed_.arrival()});
    while (moments_.front().time < window.start) moments_.pop_front();
    if (part.damage && *part.damage >= next_damage_report_) {
      next_damage_report_ = *part.damage + kDamageReportInterval;
      table_.add({.name = name_, .fault = fmt::format("damaged at {:.1f} s", *part.damage)});
    }
    const auto isOverNow = [this](const Airing& airing) { return isOver(airing); };
    if (window.end < searched_ + kSearchInterval && !airings_.anyOpen(isOverNow)) return;
    search();
    write(airings_.close(isOverNow));
  }

  // Pictures that may be wrong do not show that an airing has stopped.
  bool isOver(const Airing& airing) const {
    const double end = airing.stretch.query.end;
    const double since = recent_.window().end - end;
    if (airing.isPlayedOut()) return since >= kPlayedOutGap;
    // In slow motion, the reference's thumbnails are further apart.
    const double gap = kAiringGap / std::min(1.0, std::abs(airing.stretch.speed));
    if (since > kLongestDamage) return true;
    const auto clear = std::find_if(momentAt(end + kDamageReach), moments_.end(),
                                    [](const Moment& moment) { return !moment.doubtful; });
    return clear != moments_.end() && recent_.window().end - clear->time >= gap - kDamageReach;
  }

  std::deque<Moment>::const_iterator momentAt(double time) const {
    return std::ranges::lower_bound(moments_.begin(), moments_.end() - 1, time, {}, &Moment::time);
  }

  // A library that cannot be opened just now, as on a share that is down, must not end a watch of days.
  void refreshReferences() {
    try {
      if (!current_.refresh()) return;
    } catch (const FileError& error) {
      return report(std::string(error.what()) + "; going on with the library as it was");
    }
    searcher_.emplace(references_.indexes, quantiser_, options_);
    recent_.forgetReferences();
  }

  void search() {
    refreshReferences();
    const SearchContext& context = searcher_.value().context();
    const auto pathsOf = [&](VideoId video) { return references_.paths(video, {}); };
    std::vector<Airing> found;
    for (const Match& match :
         recent_.search(context, [&](VideoId video) { return !pathsOf(video).empty(); })) {
      const std::vector<std::string> paths = pathsOf(match.reference);
      std::map<std::string, std::string> labels;
      for (const std::string& path : paths) labels[path] = references_.label(match.reference, path);
      const auto entry = std::make_shared<const VideoEntry>(context.collection.entry(match.reference));
      for (const Stretch& stretch : match.stretches) {
        found.push_back({paths, entry, stretch, momentAt(stretch.query.start)->arrival,
                         momentAt(stretch.query.end)->arrival, labels});
      }
    }
    const Span window = recent_.window();
    airings_.update(std::move(found), window, std::min(searched_, window.end - kStreamLookout));
    searched_ = window.end;
  }

  void closeAll() {
    if (recent_.empty()) return;
    search();
    write(airings_.close([](const Airing&) { return true; }));
  }

  void write(const std::vector<Airing>& airings) {
    for (const auto& [paths, entry, stretch, clock_start, clock_end, labels] : airings) {
      if (stretch.score < options_.least_score) continue;
      const Match match{
          .reference = {},
          .kind = coverAll(*entry, {stretch.reference}) ? MatchKind::kContains : MatchKind::kOverlap,
          .reference_share = shareCovered(*entry, {stretch.reference}),
          .stretches = {}};
      Answer answer{.name = name_, .read = true, .has_copy = true};
      for (const std::string& path : paths) {
        std::vector<Cell>& row = answer.rows.emplace_back(
            matchRow(name_, path, match, stretch, labels.contains(path) ? labels.at(path) : ""));
        row.insert(row.end(), {clockText(clock_start), clockText(clock_end)});
      }
      table_.add(answer);
      table_.flush();
    }
  }

  std::string name_;
  double idle_seconds_;
  CurrentReferences& current_;
  const References& references_ = current_.get();
  const SearchOptions& options_;
  const Quantiser quantiser_{references_.vocabulary, {Device::kCpu}, 0};
  std::optional<Searcher> searcher_{std::in_place, references_.indexes, quantiser_, options_};
  AnswerTable table_;
  Feed feed_;
  StreamDecoder decoder_;

  RecentSearch recent_;
  Airings airings_;
  std::deque<Moment> moments_;  // of the window
  double searched_ = 0;
  double next_damage_report_ = 0;
  // Each has been reported, and no picture has come since.
  bool lost_ = false;
  bool silent_ = false;
};

}  // namespace

AnswerCounts followStream(const std::string& path, double idle_seconds, CurrentReferences& references,
                          const AnswerOptions& options, Output& output) {
  return Follower(path, idle_seconds, references, options, output).run();
}

}  // namespace micc
