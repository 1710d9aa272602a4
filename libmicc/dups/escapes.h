// File names as playlists and projects write them.
#pragma once

#include <string>
#include <string_view>

namespace micc {

// Undoes the escapes of URLs ("%20"), XML ("&amp;", "&#233;") and JSON ("\u00e9"), giving UTF-8. Drops byte
// order marks, and the zero bytes that Latin letters have in UTF-16.
std::string withoutEscapes(std::string_view text);

}  // namespace micc
