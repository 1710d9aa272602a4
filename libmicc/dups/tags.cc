#include "libmicc/dups/tags.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <set>
#include <span>
#include <vector>

extern "C" {
#include <libavutil/parseutils.h>
}

namespace micc {
namespace {

// Patterns for "name=value". Muxers guess a track's language, and a time code only numbers the frames.
constexpr auto kBoilerplateTags = std::to_array<const char*>(
    {"encoder=*", "encoder[-_]*", "software=*", "*.software=*", "com.android.version=*", "language=*",
     "timecode=*", "title=Mono", "title=Stereo", "title=Surround*",
     // MP4
     "major_brand=*", "minor_version=*", "compatible_brands=*", "handler_name=*", "vendor_id=*", "iTunSMPB=*",
     // Matroska
     "duration=*", "duration-*", "bps=*", "bps-*", "number_of_*", "_statistics_*",
     // FLV
     "metadatacreator=*", "has[kvamc]*=true", "has[kvamc]*=false", "canSeekToEnd=*", "datasize=*",
     "videosize=*", "audiosize=*", "lasttimestamp=*", "lastkeyframe*",
     // ASF and Ogg
     "WMFSDK*", "IsVBR=*", "DeviceConformanceTemplate=*", "WM/EncodingSettings=*", "source_oshash=*"});

// Unset clocks give 1904 or 1970. This is 1971, in microseconds.
constexpr int64_t kFirstRealTime = int64_t{365} * 86400 * 1'000'000;
// MP4 drops parts of a second.
constexpr int64_t kTimeRounding = 1'000'000;
// MP4 may round a place to this many degrees, which is about 100 m.
constexpr double kPlaceRounding = 0.001;

struct Place {
  double north;
  double east;
};

// Containers name one tag differently, so only values are held.
class TagValues {
 public:
  explicit TagValues(const AVFormatContext& format) {
    addAll(format.metadata);
    for (const AVStream* track : std::span(format.streams, format.nb_streams)) addAll(track->metadata);
  }

  // A recode is often stamped with the time at which it was made, so the earliest time is all that counts.
  bool includes(const TagValues& other) const {
    const auto hasPlace = [&](Place wanted) {
      return std::ranges::any_of(places_, [&](Place place) {
        return std::max(std::abs(place.north - wanted.north), std::abs(place.east - wanted.east)) <=
               kPlaceRounding;
      });
    };
    return created_ - kTimeRounding < other.created_ && std::ranges::all_of(other.places_, hasPlace) &&
           std::ranges::includes(texts_, other.texts_);
  }

 private:
  void addAll(const AVDictionary* tags) {
    for (const AVDictionaryEntry* tag = nullptr; (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));) {
      const std::string line = std::string(tag->key) + "=" + tag->value;
      const auto matches = [&](const char* pattern) {
        return fnmatch(pattern, line.c_str(), FNM_CASEFOLD) == 0;
      };
      if (!*tag->value || std::ranges::any_of(kBoilerplateTags, matches)) continue;
      if (matches("creation_time=*") && addTime(tag->value)) continue;
      if (matches("*location*=[+-]*") && addPlace(tag->value)) continue;
      texts_.insert(tag->value);
    }
  }

  bool addTime(const char* text) {
    int64_t time = 0;
    if (av_parse_time(&time, text, 0) < 0) return false;
    if (time >= kFirstRealTime) created_ = std::min(created_, time);
    return true;
  }

  // As in ISO 6709: "+48.8789+002.3376/".
  bool addPlace(const char* text) {
    char* rest = nullptr;
    const double north = std::strtod(text, &rest);
    if (*rest != '+' && *rest != '-') return false;
    places_.push_back({north, std::strtod(rest, nullptr)});
    return true;
  }

  int64_t created_ = INT64_MAX;
  std::vector<Place> places_;
  std::set<std::string> texts_;
};

std::string_view titleOf(const AVChapter& chapter) {
  const AVDictionaryEntry* title = av_dict_get(chapter.metadata, "title", nullptr, 0);
  return title ? title->value : "";
}

}  // namespace

bool hasAllTags(const AVFormatContext& kept, const AVFormatContext& own) {
  return TagValues(kept).includes(TagValues(own));
}

bool hasAllChapters(const AVFormatContext& kept, const AVFormatContext& own, double offset, double slack) {
  const auto startOf = [](const AVChapter& chapter) { return chapter.start * av_q2d(chapter.time_base); };
  std::set<std::pair<std::string_view, double>> starts;
  for (const AVChapter* chapter : std::span(kept.chapters, kept.nb_chapters))
    starts.emplace(titleOf(*chapter), startOf(*chapter));
  return std::ranges::all_of(std::span(own.chapters, own.nb_chapters), [&](const AVChapter* chapter) {
    const double start = startOf(*chapter);
    // An excerpt may begin within a chapter.
    const auto found =
        starts.lower_bound({titleOf(*chapter), start < slack ? -INFINITY : start + offset - slack});
    return found != starts.end() && *found <= std::pair(titleOf(*chapter), start + offset + slack);
  });
}

}  // namespace micc
