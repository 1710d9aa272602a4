// Extended attributes.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

namespace micc {

using ExtendedAttributes = std::map<std::string, std::string>;

// Those that `wanted` accepts by name, or all. None on a file system that has none, and nullopt if they
// cannot be read.
std::optional<ExtendedAttributes> readExtendedAttributes(
    const std::string& path, const std::function<bool(const std::string&)>& wanted = {});

}  // namespace micc
