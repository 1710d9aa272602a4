#include "libmicc/video/web_encodings.h"

extern "C" {
#include <libavutil/base64.h>
#include <libavutil/mem.h>
#include <libavutil/sha.h>
}

#include "libmicc/video/libav.h"

namespace micc {

std::string base64(std::string_view bytes) {
  std::string text(AV_BASE64_SIZE(bytes.size()), '\0');
  av_base64_encode(text.data(), static_cast<int>(text.size()), reinterpret_cast<const uint8_t*>(bytes.data()),
                   static_cast<int>(bytes.size()));
  text.pop_back();
  return text;
}

std::string sha256(std::string_view bytes) {
  const std::unique_ptr<AVSHA, void (*)(void*)> hasher(allocated(av_sha_alloc()), av_free);
  std::string digest(32, '\0');
  av_sha_init(hasher.get(), 256);
  av_sha_update(hasher.get(), reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  av_sha_final(hasher.get(), reinterpret_cast<uint8_t*>(digest.data()));
  return digest;
}

}  // namespace micc
