#include "libmicc/io/amounts.h"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "libmicc/io/text.h"

namespace micc {

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string roundedBytes(int64_t bytes) {
  constexpr std::array<std::string_view, 4> kUnits = {"kB", "MB", "GB", "TB"};
  if (bytes < 1000) return fmt::format("{} B", bytes);
  double amount = static_cast<double>(bytes) / 1000;
  size_t unit = 0;
  for (; amount >= 999.95 && unit + 1 < kUnits.size(); ++unit) amount /= 1000;
  return fmt::format("{:.1f} {}", amount, kUnits[unit]);
}

std::optional<int64_t> bytesFromText(std::string_view text) {
  constexpr std::string_view kPrefixes = "kmgt";
  double amount = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  std::string unit(trimmed(text.substr(end - text.data())));
  for (char& letter : unit) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (const size_t power = unit.empty() ? std::string::npos : kPrefixes.find(unit[0]);
      power != std::string::npos) {
    const bool binary = unit.substr(1) == "ib";
    amount *= std::pow(binary ? 1024 : 1000, power + 1);
    unit.erase(0, binary ? 2 : 1);
  }
  const bool valid = error == std::errc() && (unit.empty() || unit == "b") && amount >= 0 && amount < 0x1p63;
  return valid ? std::optional(std::llround(amount)) : std::nullopt;
}

}  // namespace micc
