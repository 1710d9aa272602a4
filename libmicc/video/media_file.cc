#include "libmicc/video/media_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "libmicc/video/file_kind.h"

namespace micc {
namespace {

constexpr int kReadBufferBytes = 64 << 10;
constexpr int kHeadBytes = 4096;

// Formats that are lists of other files or of addresses.
constexpr std::array<std::string_view, 9> kPlaylistFormats = {
    "concat", "hls", "dash", "imf", "sdp", "image2", "vobsub", "avisynth", "vapoursynth"};
// Formats that libav would draw as pictures, though they are text.
constexpr std::array<std::string_view, 8> kTextFormats = {"tty", "bin",      "xbin",     "adf",
                                                          "idf", "svg_pipe", "xbm_pipe", "xpm_pipe"};

bool looksLikeText(std::string_view head) {
  const bool utf16 = head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff");
  return utf16 || std::ranges::all_of(head, [](unsigned char byte) { return byte >= '\t'; });
}

// macOS leaves a "._NAME" file of attributes beside each file that it copies to a foreign disk.
bool isAppleDouble(std::string_view head) { return head.starts_with(std::string_view("\0\5\x16\7", 4)); }

int refuseToOpen(AVFormatContext*, AVIOContext**, const char*, int, AVDictionary**) { return AVERROR(EPERM); }

}  // namespace

void MediaFile::IoRelease::operator()(AVIOContext* io) const {
  av_freep(&io->buffer);
  avio_context_free(&io);
}

MediaFile::MediaFile(std::string path, Heartbeat heartbeat)
    : path_(std::move(path)), heartbeat_(std::move(heartbeat)) {
  beat();
  openFile();
  const LogWatch silence(nullptr);
  readHeader(recognise());
}

int MediaFile::check(int status) const {
  if (read_error_ == 0) return withMemory(status);
  errno = read_error_;
  throw FileError::fromErrno(path_, "cannot read");
}

int MediaFile::readBytes(void* self, uint8_t* buffer, int size) {
  MediaFile& file = *static_cast<MediaFile*>(self);
  if (file.position_ >= file.size_) return AVERROR_EOF;
  const ssize_t length = TEMP_FAILURE_RETRY(pread(file.handle_.get(), buffer, size, file.position_));
  if (length < 0) file.read_error_ = errno;
  if (length <= 0) return AVERROR_EOF;
  file.position_ += length;
  file.beat();
  return static_cast<int>(length);
}

int64_t MediaFile::seekTo(void* self, int64_t offset, int whence) {
  MediaFile& file = *static_cast<MediaFile*>(self);
  if (whence & AVSEEK_SIZE) return file.size_;
  if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0) return AVERROR(EINVAL);
  return file.position_ = offset;
}

void MediaFile::openFile() {
  // The kind is checked before opening, which a pipe or a device would notice, and again after.
  struct stat status {};
  if (stat(path_.c_str(), &status) != 0) throw FileError::fromErrno(path_, "cannot open");
  if (S_ISREG(status.st_mode)) {
    handle_ = FileHandle(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (handle_.get() < 0 || fstat(handle_.get(), &status) != 0)
      throw FileError::fromErrno(path_, "cannot open");
  }
  if (!S_ISREG(status.st_mode)) throw NotVideoError(path_, "not a regular file");
  size_ = status.st_size;
  if (size_ == 0) throw FileError(path_, "the file is empty");

  head_.resize(kHeadBytes);
  head_.resize(std::max(0, check(readBytes(this, reinterpret_cast<uint8_t*>(head_.data()), kHeadBytes))));
  position_ = 0;

  auto* buffer = static_cast<uint8_t*>(allocated(av_malloc(kReadBufferBytes)));
  io_.reset(avio_alloc_context(buffer, kReadBufferBytes, 0, this, readBytes, nullptr, seekTo));
  if (!io_) av_free(buffer);
  allocated(io_.get());
}

// libav never learns the name, so it cannot take it for a protocol, a pattern or a hint.
const AVInputFormat* MediaFile::recognise() {
  if (isAppleDouble(head_)) throw NotVideoError(path_, "not a video: it holds macOS file attributes");
  const AVInputFormat* demuxer = nullptr;
  check(av_probe_input_buffer2(io_.get(), &demuxer, "", nullptr, 0, 0));
  if (demuxer) format_name_ = std::string_view(demuxer->name, std::strcspn(demuxer->name, ","));
  if (std::ranges::count(kPlaylistFormats, format_name_) || head_.starts_with("#EXTM3U")) {
    throw NotVideoError(path_, "not a video: it is a playlist");
  }
  if (std::ranges::count(kTextFormats, format_name_) || (!demuxer && looksLikeText(head_))) {
    throw NotVideoError(path_, "not a video: it is text");
  }
  if (!demuxer) throw FileError(path_, "not in any known video format");

  // Photographs often carry further JPEGs, so only the name tells one from a raw Motion JPEG stream.
  const NameKind name = kindOfName(path_);
  if ((is("mjpeg") && name == NameKind::kStill) || is("jpeg_pipe")) {
    format_name_ = name == NameKind::kVideo ? "mjpeg" : "jpeg_pipe";
    demuxer = av_find_input_format(std::string(format_name_).c_str());
  }
  still_ = format_name_.ends_with("_pipe");
  return demuxer;
}

void MediaFile::readHeader(const AVInputFormat* demuxer) {
  AVFormatContext* format = allocated(avformat_alloc_context());
  format->pb = io_.get();
  format->io_open = refuseToOpen;
  format->skip_estimate_duration_from_pts = 1;
  AVDictionary* options = nullptr;
  // Contexts that a demuxer makes for itself inherit this, but not io_open.
  av_dict_set(&options, "protocol_whitelist", "none", 0);
  // Joined transport streams may number their tracks differently.
  av_dict_set(&options, "merge_pmt_versions", "1", 0);
  const int status = avformat_open_input(&format, "", demuxer, &options);
  av_dict_free(&options);
  format_.reset(format);
  if (check(status) < 0) {
    throw FileError(path_, is("mov")
                               ? "its index is missing or damaged; it may be an unfinished copy or recording"
                               : "its header is damaged or cut short");
  }
}

}  // namespace micc
