#include "libmicc/video/heif.h"

#include <fmt/core.h>
#include <libheif/heif.h>

#include <algorithm>

#include "libmicc/video/libav.h"
#include "libmicc/video/still_file.h"

namespace micc {
namespace {

using HeifContext = std::unique_ptr<heif_context, decltype(&heif_context_free)>;
using HeifHandle = std::unique_ptr<heif_image_handle, decltype(&heif_image_handle_release)>;
using HeifImage = std::unique_ptr<heif_image, decltype(&heif_image_release)>;

void requireHeif(const heif_error& error, const std::string& path) {
  if (error.code != heif_error_Ok)
    throw FileError(path, fmt::format("cannot read this HEIC or AVIF image: {}", error.message));
}

class PamSource final : public ByteSource {
 public:
  PamSource(std::string name, HeifImage image, int channels, int bits)
      : name_(std::move(name)), image_(std::move(image)) {
    const int width = heif_image_get_width(image_.get(), heif_channel_interleaved);
    const int height = heif_image_get_height(image_.get(), heif_channel_interleaved);
    header_ = fmt::format("P7\nWIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\nTUPLTYPE RGB{}\nENDHDR\n", width,
                          height, channels, (1 << bits) - 1, channels == 4 ? "_ALPHA" : "");
    rows_ = reinterpret_cast<const char*>(
        heif_image_get_plane_readonly(image_.get(), heif_channel_interleaved, &stride_));
    row_bytes_ = int64_t{width} * channels * ((bits + 7) / 8);
    size_ = std::ssize(header_) + row_bytes_ * height;
  }

  const std::string& name() const override { return name_; }
  std::optional<int64_t> size() const override { return size_; }

  size_t readAt(int64_t position, std::span<char> buffer) override {
    size_t filled = 0;
    while (filled < buffer.size() && position < size_) {
      const size_t length = restOfLine(position).copy(&buffer[filled], buffer.size() - filled);
      filled += length;
      position += static_cast<int64_t>(length);
    }
    return filled;
  }

 private:
  std::string_view restOfLine(int64_t position) const {
    const int64_t at = position - std::ssize(header_);
    if (at < 0) return std::string_view(header_).substr(position);
    return std::string_view(rows_ + at / row_bytes_ * stride_, row_bytes_).substr(at % row_bytes_);
  }

  std::string name_;
  HeifImage image_;
  std::string header_;
  const char* rows_ = nullptr;
  int stride_ = 0;
  int64_t row_bytes_ = 0;
  int64_t size_ = 0;
};

}  // namespace

std::shared_ptr<ByteSource> decodeHeif(ByteSource& file, const Heartbeat& heartbeat) {
  const std::string& path = file.name();
  const std::string bytes = readStillFile(file);
  const HeifContext context(allocated(heif_context_alloc()), heif_context_free);
  // Files are decoded side by side, and -j must hold.
  heif_context_set_max_decoding_threads(context.get(), 0);
  requireHeif(heif_context_read_from_memory_without_copy(context.get(), bytes.data(), bytes.size(), nullptr),
              path);
  heif_image_handle* primary = nullptr;
  requireHeif(heif_context_get_primary_image_handle(context.get(), &primary), path);
  const HeifHandle handle(primary, heif_image_handle_release);
  if (int64_t{heif_image_handle_get_width(primary)} * heif_image_handle_get_height(primary) > kMaxStillPixels)
    throw tooManyPixels(path, kMaxStillPixels);

  const bool alpha = heif_image_handle_has_alpha_channel(primary) != 0;
  const int bits = std::max(8, heif_image_handle_get_luma_bits_per_pixel(primary));
  const heif_chroma shallow = alpha ? heif_chroma_interleaved_RGBA : heif_chroma_interleaved_RGB;
  const heif_chroma deep = alpha ? heif_chroma_interleaved_RRGGBBAA_BE : heif_chroma_interleaved_RRGGBB_BE;
  heif_image* decoded = nullptr;
  requireHeif(heif_decode_image(primary, &decoded, heif_colorspace_RGB, bits > 8 ? deep : shallow, nullptr),
              path);
  HeifImage image(decoded, heif_image_release);
  if (heartbeat) heartbeat();
  return std::make_shared<PamSource>(path, std::move(image), alpha ? 4 : 3, bits);
}

}  // namespace micc
