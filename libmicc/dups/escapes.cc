#include "libmicc/dups/escapes.h"

#include <unistr.h>

#include <array>
#include <charconv>
#include <optional>

namespace micc {
namespace {

using namespace std::string_view_literals;

constexpr std::pair<std::string_view, std::string_view> kFixedEscapes[] = {
    {"&amp;", "&"}, {"&apos;", "'"}, {"&quot;", "\""},     {"&lt;", "<"},    {"&gt;", ">"},
    {"\\\"", "\""}, {"\0"sv, ""},    {"\xef\xbb\xbf", ""}, {"\xff\xfe", ""}, {"\xfe\xff", ""}};

// Takes `lead` and a number from `text`, if it starts so. The number has `digits`, or else ends at a
// semicolon.
std::optional<uint32_t> takeEscapedNumber(std::string_view& text, std::string_view lead, int base,
                                          size_t digits = 0) {
  if (!text.starts_with(lead)) return std::nullopt;
  const std::string_view rest = text.substr(lead.size(), digits > 0 ? digits : text.size());
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number, base);
  const size_t length = end - rest.data();
  if (error != std::errc() || (digits > 0 ? length != digits : !rest.substr(length).starts_with(';')))
    return std::nullopt;
  text.remove_prefix(lead.size() + length + (digits == 0));
  return number;
}

std::optional<uint32_t> takeEscapedLetter(std::string_view& text) {
  if (const auto letter = takeEscapedNumber(text, "&#x", 16)) return letter;
  if (const auto letter = takeEscapedNumber(text, "&#", 10)) return letter;
  const auto unit = takeEscapedNumber(text, "\\u", 16, 4);
  if (!unit || (*unit & 0xfc00) != 0xd800) return unit;
  // A pair of UTF-16 surrogates.
  return 0x10000 + ((*unit & 0x3ff) << 10) + (takeEscapedNumber(text, "\\u", 16, 4).value_or(0) & 0x3ff);
}

// What the escape, or else the byte, at the start of `text` stands for.
std::string takeUnescaped(std::string_view& text) {
  for (const auto& [escape, plain] : kFixedEscapes) {
    if (!text.starts_with(escape)) continue;
    text.remove_prefix(escape.size());
    return std::string(plain);
  }
  if (const auto byte = takeEscapedNumber(text, "%", 16, 2)) return {static_cast<char>(*byte)};
  if (const auto letter = takeEscapedLetter(text)) {
    std::array<uint8_t, 4> bytes{};
    return {bytes.begin(), bytes.begin() + std::max(u8_uctomb(bytes.data(), *letter, bytes.size()), 0)};
  }
  const char byte = text[0];
  text.remove_prefix(1);
  return {byte};
}

}  // namespace

std::string withoutEscapes(std::string_view text) {
  std::string plain;
  while (!text.empty()) plain += takeUnescaped(text);
  return plain;
}

}  // namespace micc
