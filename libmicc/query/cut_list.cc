#include "libmicc/query/cut_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "libmicc/io/text.h"

namespace micc {
namespace {

std::string fileNameOf(const std::string& path) { return printable(path.substr(path.rfind('/') + 1)); }

class TimeCodes {
 public:
  // A still or a sound has no rate. Two digits count at most a hundred frames.
  explicit TimeCodes(double rate) : rate_(rate < 1 ? kUsualRate : rate / std::ceil(rate / kMostRate)) {}

  double rate() const { return rate_; }
  int64_t frames(double seconds) const { return std::llround(seconds * rate_); }
  std::string text(int64_t frame) const {
    const int64_t base = std::llround(rate_);
    const int64_t second = frame / base;
    return fmt::format("{:02}:{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60, frame % base);
  }

 private:
  static constexpr double kUsualRate = 25;
  static constexpr double kMostRate = 100;
  double rate_;
};

std::string metadataValue(const std::string& text) {
  std::string value;
  for (const char letter : text) {
    if (std::string_view("=;#\\").find(letter) != std::string_view::npos) value += '\\';
    value += letter;
  }
  // FFmpeg would take even an escaped backslash for the escape of the line's end.
  return value.ends_with('\\') ? value + ' ' : value;
}

}  // namespace

std::string edlOf(const std::string& title, double frame_rate, const std::vector<TimelineRow>& rows) {
  // Less is the error of the search.
  constexpr double kLeastSpeedChange = 0.01;
  const TimeCodes codes(frame_rate);
  std::string list = fmt::format("TITLE: {}\nFCM: NON-DROP FRAME\n", fileNameOf(title));
  int event = 0;
  for (const auto& [path, label, stretch] : rows) {
    const int64_t in = codes.frames(stretch.query.start);
    const int64_t length = codes.frames(stretch.query.end) - in;
    if (path.empty() || length == 0) continue;
    const bool retimed = std::abs(stretch.speed - 1) > kLeastSpeedChange;
    // OpenTimelineIO heeds the line with the speed only if the two lengths differ.
    const int64_t used =
        retimed ? std::llround(static_cast<double>(length) * std::abs(stretch.speed)) : length;
    const int64_t source = codes.frames(stretch.speed < 0 ? stretch.reference.end : stretch.reference.start);
    list += fmt::format("\n{:03}  AX       V     C        {} {} {} {}\n", ++event, codes.text(source),
                        codes.text(source + used), codes.text(in), codes.text(in + length));
    if (retimed)
      list += fmt::format("M2   AX       {:05.1f}                {}\n", stretch.speed * codes.rate(),
                          codes.text(source));
    list += fmt::format("* FROM CLIP NAME: {}\n* FROM CLIP: {}\n", fileNameOf(path), printable(path));
    if (stretch.score < kCopyScore) list += "* SIMILAR: it may be another moment of this scene\n";
    if (!label.empty()) list += fmt::format("* LABEL: {}\n", printable(label));
  }
  return list;
}

std::string chaptersOf(const std::vector<TimelineRow>& rows) {
  std::string list = ";FFMETADATA1\n";
  for (const auto& [path, label, stretch] : rows) {
    const std::string title = path.empty()    ? "No source"
                              : label.empty() ? fileNameOf(path)
                                              : printable(label);
    list += fmt::format("[CHAPTER]\nTIMEBASE=1/1000\nSTART={}\nEND={}\ntitle={}\n",
                        std::llround(stretch.query.start * 1000), std::llround(stretch.query.end * 1000),
                        metadataValue(title));
  }
  return list;
}

}  // namespace micc
