// What a file holds beside its signal, each thing known by a hash of its content.
#pragma once

#include <cmath>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "libmicc/proof/byte_cursor.h"
#include "libmicc/proof/surplus.h"

namespace micc {

// Phrases that several formats need.
constexpr std::string_view kExtraData = "extra data";
constexpr std::string_view kDamagedPart = "a damaged or missing part";
constexpr std::string_view kUnknownContainer = "a container whose bytes cannot be accounted for";
constexpr std::string_view kUnusedData = "data that none of its tracks uses";
constexpr std::string_view kBinaryTags = "tags that are not text";
constexpr std::string_view kDataTrack = "a data track";
constexpr std::string_view kFurtherLayer = "a second view or layer of its picture";
constexpr std::string_view kCoverPicture = "a cover picture";
constexpr std::string_view kHiddenFrames = "frames that a player does not show";
constexpr std::string_view kHiddenSound = "sound that a player does not play";
constexpr std::string_view kColourProfile = "a colour profile";
constexpr std::string_view kProjectionSettings = "settings for 360-degree viewing";
constexpr std::string_view kHdrData = "HDR brightness data";
constexpr std::string_view kDolbyVision = "Dolby Vision";
constexpr std::string_view kStereoSettings = "settings for 3D viewing";
constexpr std::string_view kFrameData = "extra data among its frames";

// Its size is bounded. Once it is full, all further things of a kind count as one, which another file has
// only if it has the very same ones.
class Items {
 public:
  static constexpr double kUntimed = -HUGE_VAL;

  // `phrase` tells a user what it is, and is no part of its identity. `time` is on the clock of keyframes.
  void addHash(std::string_view phrase, uint64_t hash, double time = kUntimed);
  void add(std::string_view phrase, ByteCursor content, double time = kUntimed) {
    addHash(phrase, content.hash(), time);
  }
  void addUnlessBlank(ByteCursor content, std::string_view phrase = kExtraData) {
    if (!content.isBlank()) add(phrase, content);
  }
  // A tag is known by its name and its value. What coders and muxers write unasked is left out. The demuxer's
  // tags come first, since it gives them the same names in any container.
  void addNamedTag(std::string_view name, std::string_view value);
  // One under the container's own name, which counts unless the demuxer has named its value.
  void addTag(std::string_view name, std::string_view value);
  void addChapter(std::string_view title, double time) {
    add("chapters", "chapter " + std::string(title), time);
  }

  // What `kept` lacks. `offset` leads from this file's time to its own.
  Surplus beyond(const Items& kept, double offset) const;

  size_t size() const { return timed_.size() + untimed_.size() + overflow_.size(); }

 private:
  struct Position {
    double north;
    double east;
  };

  size_t numberOf(std::string_view phrase);
  void addTagText(std::string_view name, std::string text);
  bool addDate(const std::string& text);
  bool addPosition(const std::string& text);
  void compareTags(const Items& kept, Surplus& surplus) const;

  std::vector<std::string> phrases_;
  // These three lead to or from the number of a phrase.
  std::map<uint64_t, size_t> untimed_;
  std::map<std::pair<uint64_t, double>, size_t> timed_;
  std::map<size_t, uint64_t> overflow_;
  std::set<uint64_t> named_values_;
  // The earliest date, and the earliest that is unlike an unset clock's, in seconds since 1970.
  double created_ = HUGE_VAL;
  double surely_created_ = HUGE_VAL;
  std::vector<Position> positions_;
};

// One code for each language. Empty for an unknown one.
std::string languageCode(std::string_view tag);

// Whether `text` matches one of these shell patterns, in either letter case.
bool matchesAny(const std::string& text, std::span<const char* const> patterns);

}  // namespace micc
