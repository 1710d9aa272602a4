#include "libmicc/video/file_kind.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <string>

namespace micc {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kVideoExtensions =
    " mp4 mkv mov avi webm m4v ts mts m2ts m2t mpg mpeg wmv flv gif 3gp 3g2 3gpp 3gp2 3gpp2 amv apng asf bik "
    "dav"
    " dif divx dv dvr-ms evo f4v flc fli gxf hdmov insv ismv k3g lrf lrv m1v m2p m2v m4s mj2 mk3d mod mp2v "
    "mp4v"
    " mpe mpeg1 mpeg2 mpeg4 mpg2 mpg4 mpv mpv2 mqv mxf nsv nut nuv ogg ogm ogv ogx qt rec rm rmvb roq rv smk "
    "tod"
    " tp trp vob vro wm wtv xvid"
    // Raw streams.
    " 264 265 266 av1 avc avs2 avs3 dnxhd dnxhr drc h261 h263 h264 h265 h266 h26l hevc ivf mjpeg mjpg obu "
    "rcv vc1"
    " vc2 vvc x264 x265 y4m ";
constexpr std::string_view kStillExtensions =
    " jpg jpeg jpe jfif png webp bmp tif tiff avif heic heif hif jxl jp2 pgm ppm ";
constexpr std::string_view kSoundExtensions =
    " mp3 m4a m4b aac flac wav ogg oga opus wma aif aiff aifc ac3 eac3 amr ape au awb caf dsf dts mka mp2 "
    "mpa mpc ra spx tta w64 weba wv ";

// The first halves of two of ASF's object identifiers.
constexpr std::string_view kAsfHeader = "\x30\x26\xb2\x75\x8e\x66\xcf\x11";
constexpr std::string_view kAsfFileProperties = "\xa1\xdc\xab\x8c\x47\xa9\xcf\x11";
constexpr size_t kAsfFileSizeOffset = 40;

template <typename Number>
std::optional<uint64_t> littleEndianAt(std::string_view head, size_t offset) {
  Number number = 0;
  if (head.size() < offset + sizeof number) return std::nullopt;
  std::memcpy(&number, &head[offset], sizeof number);
  // Written to a pipe, a header cannot know the size.
  return number == std::numeric_limits<Number>::max() ? std::nullopt : std::optional<uint64_t>(number);
}

bool listed(std::string_view list, const std::string& word) {
  return list.find(word) != std::string_view::npos;
}

bool holdsAt(std::string_view head, size_t offset, std::string_view text) {
  return head.size() > offset && head.substr(offset).starts_with(text);
}

bool hasBrand(std::string_view head, std::initializer_list<std::string_view> brands) {
  return holdsAt(head, 4, "ftyp") &&
         std::ranges::any_of(brands, [&](std::string_view brand) { return holdsAt(head, 8, brand); });
}

// In lower case and between spaces, as in the lists. nullopt if the name has none.
std::optional<std::string> extensionWord(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return std::nullopt;
  if (name.find(' ', dot) != std::string_view::npos) return std::nullopt;  // "Mr. Smith at home"
  std::string word = " ";
  for (const char letter : name.substr(dot + 1)) {
    word += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return word + ' ';
}

bool hasStillSignature(std::string_view head) {
  return head.starts_with("\xff\xd8\xff") || head.starts_with("\x89PNG") || isHeif(head) ||
         (head.starts_with("RIFF") && holdsAt(head, 8, "WEBP"));
}

bool hasSoundSignature(std::string_view head) {
  return head.starts_with("ID3") || head.starts_with("fLaC") || head.starts_with("OggS") ||
         hasBrand(head, {"M4A ", "M4B "}) || (head.starts_with("RIFF") && holdsAt(head, 8, "WAVE"));
}

}  // namespace

NameKind kindOfName(std::string_view path) {
  const std::optional<std::string> word = extensionWord(path);
  if (!word || word == " dat ") return NameKind::kUnclear;
  if (listed(kVideoExtensions, *word)) return NameKind::kVideo;
  if (listed(kStillExtensions, *word)) return NameKind::kStill;
  return listed(kSoundExtensions, *word) ? NameKind::kSound : NameKind::kOther;
}

bool isNamedLike(const Media& media, std::string_view path) {
  const std::optional<std::string> word = extensionWord(path);
  return word && ((media.video && listed(kVideoExtensions, *word)) ||
                  (media.image && listed(kStillExtensions, *word)) ||
                  (media.sound && listed(kSoundExtensions, *word)));
}

bool startsLike(const Media& media, std::string_view head) {
  return (media.video && hasVideoSignature(head)) || (media.image && hasStillSignature(head)) ||
         (media.sound && hasSoundSignature(head));
}

bool isHeif(std::string_view head) {
  return hasBrand(head, {"heic", "heix", "heim", "heis", "mif1", "avif"});
}

bool hasVideoSignature(std::string_view head) {
  if (holdsAt(head, 4, "ftyp")) return !isHeif(head) && !hasBrand(head, {"crx "});
  if (head.starts_with("RIFF")) return holdsAt(head, 8, "AVI ") || holdsAt(head, 8, "CDXA");
  const bool transport_stream = holdsAt(head, 0, "G") && holdsAt(head, 188, "G") && holdsAt(head, 376, "G");
  return transport_stream || head.starts_with("\x1a\x45\xdf\xa3") || head.starts_with("\0\0\1\xba"sv) ||
         head.starts_with("FLV\1") || head.starts_with(kAsfHeader);
}

std::optional<uint64_t> declaredBytes(std::string_view head) {
  if (head.starts_with("RIFF") && holdsAt(head, 8, "AVI ")) return littleEndianAt<uint32_t>(head, 4);
  const size_t properties = head.find(kAsfFileProperties);
  if (!head.starts_with(kAsfHeader) || properties == std::string_view::npos) return std::nullopt;
  return littleEndianAt<uint64_t>(head, properties + kAsfFileSizeOffset);
}

}  // namespace micc
