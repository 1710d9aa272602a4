// What a web page needs to embed a picture or vouch for a script, from FFmpeg's utilities.
#pragma once

#include <string>
#include <string_view>

namespace micc {

std::string base64(std::string_view bytes);

// The 32 bytes of the digest.
std::string sha256(std::string_view bytes);

}  // namespace micc
