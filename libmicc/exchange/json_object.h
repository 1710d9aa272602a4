// Writing a JSON object field by field, without a tree of values: a line of a dump has up to millions.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <span>
#include <string>
#include <string_view>

#include "libmicc/io/text.h"

namespace micc {

// Names are written as they are, so they must need no escaping.
class JsonObject {
 public:
  JsonObject& number(std::string_view name, auto value) { return raw(name, "").append(value); }
  JsonObject& array(std::string_view name, const auto& values) { return raw(name, "").appendArray(values); }

  // An array of arrays of `width` numbers.
  JsonObject& rows(std::string_view name, const auto& values, size_t width) {
    raw(name, "[");
    for (size_t begin = 0; begin < values.size(); begin += width) {
      if (begin > 0) body_ += ',';
      appendArray(std::span(values).subspan(begin, width));
    }
    body_ += ']';
    return *this;
  }

  JsonObject& text(std::string_view name, std::string_view bytes) { return raw(name, jsonString(bytes)); }
  JsonObject& flag(std::string_view name, bool value) { return raw(name, value ? "true" : "false"); }
  JsonObject& raw(std::string_view name, std::string_view json) {
    body_.append(body_.empty() ? "\"" : ",\"").append(name).append("\":").append(json);
    return *this;
  }

  std::string json() const { return '{' + body_ + '}'; }

 private:
  JsonObject& append(auto value) {
    std::array<char, 32> digits;
    if (std::isfinite(value)) {
      body_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
    } else {
      body_ += "null";
    }
    return *this;
  }

  JsonObject& appendArray(const auto& values) {
    body_ += '[';
    for (const auto value : values) {
      if (body_.back() != '[') body_ += ',';
      append(value);
    }
    body_ += ']';
    return *this;
  }

  std::string body_;
};

}  // namespace micc
