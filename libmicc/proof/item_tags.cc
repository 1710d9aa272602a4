// The part of Items that knows about tags: titles, dates and places.
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <ctime>

#include "libmicc/io/text.h"
#include "libmicc/proof/items.h"

namespace micc {
namespace {

// Patterns for "name=value". Many muxers call every track English, so that counts only as a spoken language.
constexpr const char* kBoilerplateTags[] = {
    "encoder=*", "encoder[-_]*", "software=*", "*.software=*", "com.android.version=*", "language=eng",
    "timecode=00:00:00?00", "title=Mono", "title=Stereo", "title=Surround", "title=Surround ?.?",
    "comment=Cover (front)", "comment=Other",
    // MP4. A handler's name can also be the title of its track.
    "major_brand=*", "minor_version=*", "compatible_brands=*", "vendor_id=*", "iTunSMPB=*",
    "Encoding Params=*", "handler_name=*Handle", "handler_name=*Handler", "handler_name=Core Media *",
    "handler_name=*produced by Google*", "handler_name=*GPAC*", "handler_name=GoPro *",
    "handler_name=?GoPro *", "handler_name=Ambarella *", "handler_name=Video", "handler_name=Audio",
    "handler_name=Sound", "handler_name=Mono", "handler_name=Stereo", "handler_name=Surround",
    "handler_name=Twitter*muxer", "handler_name=Gestionnaire d*",
    // Matroska. The last two repeat what the track itself shows.
    "duration=*", "duration-*", "bps=*", "bps-*", "number_of_frames*", "number_of_bytes*", "_statistics_*",
    "mimetype=*", "filename=cover.*", "alpha_mode=*", "stereo_mode=mono",
    // FLV
    "metadatacreator=*", "has[kvamc]*=true", "has[kvamc]*=false", "canSeekToEnd=*", "datasize=*",
    "videosize=*", "audiosize=*", "lasttimestamp=*", "lastkeyframe*",
    // ASF, Ogg and transport streams
    "WMFSDK*", "IsVBR=*", "DeviceConformanceTemplate=*", "WM/EncodingSettings=*", "source_oshash=*",
    "service_name=Service0[0-9]", "service_provider=FFmpeg"};
// A program's name and version are shorter.
constexpr size_t kMostBoilerplateBytes = 160;

constexpr const char* kDateTags[] = {"creation_time"};
constexpr const char* kPositionTags[] = {"*location*"};
constexpr const char* kLanguageTags[] = {"language", "* language"};

// What some containers call a tag for which the demuxer has another name.
constexpr std::pair<std::string_view, std::string_view> kTagSynonyms[] = {
    {"titl", "title"},    {"name", "title"},  {"service_name", "title"}, {"handler_name", "title"},
    {"perf", "artist"},   {"auth", "artist"}, {"author", "artist"},      {"albm", "album"},
    {"product", "album"}, {"gnre", "genre"},  {"dscp", "comment"},       {"description", "comment"},
    {"cprt", "copyright"}};

// ISO 639-2 has two codes for each of these languages.
constexpr std::string_view kLanguageTwins =
    "alb=sqi arm=hye baq=eus bur=mya chi=zho cze=ces dut=nld fre=fra geo=kat ger=deu gre=ell ice=isl mac=mkd "
    "mao=mri may=msa per=fas rum=ron slo=slk tib=bod wel=cym";

// Unset clocks give 1904 or 1970. This is 1971.
constexpr double kFirstRealDate = 365 * 86400;
// Those of cameras start at some New Year, and most of them in 2000 or 2001 and then run on. This is 2002.
constexpr double kFirstSureDate = 1'009'843'200;
// MP4 drops parts of a second.
constexpr double kDateRounding = 1;
// MP4 may round a place to this many degrees, which is about 100 m.
constexpr double kPositionRounding = 0.001;
constexpr size_t kMostPositions = 16;
constexpr size_t kMostQuotedBytes = 40;

// "a tag (model: iPhone 4S)"
std::string describeTag(std::string_view name, std::string_view value) {
  name.remove_prefix(name.rfind('.') + 1);
  if (name.starts_with('\251')) name.remove_prefix(1);
  size_t length = std::min(value.size(), kMostQuotedBytes);
  while (length > 0 && length < value.size() && (value[length] & 0xc0) == 0x80)
    --length;  // within a character
  return "a tag (" + printable(name.substr(0, kMostQuotedBytes)) + ": " + printable(value.substr(0, length)) +
         (length < value.size() ? "...)" : ")");
}

// "title" for "TITLE", "title-eng", "com.apple.quicktime.title" and "titl".
std::string commonTagName(std::string_view name) {
  constexpr const char* kWithLanguage[] = {"?*-[a-z][a-z][a-z]"};
  std::string common(name.substr(name.find_last_of("./") + 1));
  for (char& letter : common) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (matchesAny(common, kWithLanguage)) common.resize(common.rfind('-'));
  for (const auto& [synonym, usual] : kTagSynonyms) {
    if (common == synonym) return std::string(usual);
  }
  return common;
}

std::string textOfTag(std::string_view value) {
  return std::string(trimmed(value.substr(0, value.find_last_not_of('\0') + 1)));
}

}  // namespace

std::string languageCode(std::string_view tag) {
  const std::string code = textOfTag(tag);
  if (code == "und" || code == "unk") return {};
  const size_t twin = code.size() == 3 ? kLanguageTwins.find(code + "=") : std::string_view::npos;
  return twin == std::string_view::npos ? code : std::string(kLanguageTwins.substr(twin + 4, 3));
}

void Items::addNamedTag(std::string_view name, std::string_view value) {
  const std::string text = textOfTag(value);
  named_values_.insert(ByteCursor(text).hash());
  addTagText(name, text);
}

void Items::addTag(std::string_view name, std::string_view value) {
  const std::string text = textOfTag(value);
  if (!named_values_.contains(ByteCursor(text).hash())) addTagText(name, text);
}

void Items::addTagText(std::string_view name, std::string text) {
  const std::string key(name);
  if (matchesAny(key, kLanguageTags)) text = languageCode(text);
  if (text.empty()) return;
  if (text.size() <= kMostBoilerplateBytes && matchesAny(key + "=" + text, kBoilerplateTags)) return;
  if (matchesAny(key, kDateTags) && addDate(text)) return;
  if (matchesAny(key, kPositionTags) && addPosition(text)) return;
  add(describeTag(name, text), commonTagName(name) + "=" + text);
  // Some containers give the language of the sound to the picture too.
  if (name == "spoken language") add(describeTag(name, text), "language=" + text);
}

// "2015-06-01T10:00:00.5Z", or with a space for the T.
bool Items::addDate(const std::string& text) {
  std::tm date{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &date);
  if (!rest) rest = strptime(text.c_str(), "%Y-%m-%d %H:%M:%S", &date);
  if (!rest || text.find_first_not_of(".0123456789Z", rest - text.c_str()) != std::string::npos) return false;
  const auto seconds = static_cast<double>(timegm(&date));
  if (seconds >= kFirstRealDate) created_ = std::min(created_, seconds);
  // In some time zone.
  const bool new_year = date.tm_yday <= 1 || (date.tm_mon == 11 && date.tm_mday == 31);
  if (seconds >= kFirstSureDate && !new_year) surely_created_ = std::min(surely_created_, seconds);
  return true;
}

// As in ISO 6709, with or without a height, and perhaps with a name: "+48.8789+002.3376+048.9/Paris".
bool Items::addPosition(const std::string& text) {
  const size_t end = std::min(text.find_first_not_of("+-.0123456789"), text.size());
  char* rest = nullptr;
  const double north = std::strtod(text.c_str(), &rest);
  if ((text[0] != '+' && text[0] != '-') || (*rest != '+' && *rest != '-')) return false;
  if (positions_.size() == kMostPositions) return false;
  positions_.push_back({north, std::strtod(rest, nullptr)});
  addTagText("place", textOfTag(std::string_view(text).substr(end + (text[end] == '/'))));
  return true;
}

void Items::compareTags(const Items& kept, Surplus& surplus) const {
  // A recode is often stamped with the time at which it was made, so an earlier time will do. But a later one
  // may be the correction of an unset clock's.
  for (const double date : {created_, surely_created_}) {
    if (std::isinf(date) || kept.surely_created_ - date <= kDateRounding ||
        std::abs(kept.created_ - date) <= kDateRounding)
      continue;
    addPhrase(surplus, std::isinf(kept.created_) ? "a recording date"
                       : date < kept.created_    ? "an earlier recording date"
                                                 : "another recording date");
  }
  for (const Position own : positions_) {
    const auto isNear = [&](Position other) {
      return std::max(std::abs(other.north - own.north), std::abs(other.east - own.east)) <=
             kPositionRounding;
    };
    if (std::ranges::none_of(kept.positions_, isNear)) addPhrase(surplus, "the place where it was recorded");
  }
}

}  // namespace micc
