// Counts and sizes as people write them. A kB is 1,000 bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace micc {

// Such as "1 file" or "2 files".
std::string counted(size_t count, std::string_view noun);

// Such as "1.2 GB".
std::string roundedBytes(int64_t bytes);

// From such as "300", "20k", "1.5 GB" or "4MiB", in any letter case.
std::optional<int64_t> bytesFromText(std::string_view text);

}  // namespace micc
