// Plain values as bytes, for another process of the same version. Nothing is stored in this form.
//
// A value is trivially copyable and has no pointers, or is a standard container, pair or optional of values,
// or a struct of values without constructors or base classes. A field that is added to a struct travels with
// no more ado.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace micc {
namespace wire {

struct AnyField {
  template <typename Field>
  operator Field() const;  // NOLINT(google-explicit-constructor)
};

template <typename Struct, typename... Fields>
constexpr size_t countFields() {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
  if constexpr (requires { Struct{Fields()..., AnyField()}; })
    return countFields<Struct, Fields..., AnyField>();
#pragma GCC diagnostic pop
  return sizeof...(Fields);
}

// Calls visit() with all the fields.
template <typename Struct, typename Visit>
void visitFields(Struct& value, Visit visit) {
  constexpr size_t kCount = countFields<std::remove_const_t<Struct>>();
  static_assert(kCount >= 1 && kCount <= 14);
#define MICC_FIELDS(count, ...)      \
  if constexpr (kCount == (count)) { \
    auto& [__VA_ARGS__] = value;     \
    visit(__VA_ARGS__);              \
  }
  MICC_FIELDS(1, a)
  MICC_FIELDS(2, a, b)
  MICC_FIELDS(3, a, b, c)
  MICC_FIELDS(4, a, b, c, d)
  MICC_FIELDS(5, a, b, c, d, e)
  MICC_FIELDS(6, a, b, c, d, e, f)
  MICC_FIELDS(7, a, b, c, d, e, f, g)
  MICC_FIELDS(8, a, b, c, d, e, f, g, h)
  MICC_FIELDS(9, a, b, c, d, e, f, g, h, i)
  MICC_FIELDS(10, a, b, c, d, e, f, g, h, i, j)
  MICC_FIELDS(11, a, b, c, d, e, f, g, h, i, j, k)
  MICC_FIELDS(12, a, b, c, d, e, f, g, h, i, j, k, l)
  MICC_FIELDS(13, a, b, c, d, e, f, g, h, i, j, k, l, m)
  MICC_FIELDS(14, a, b, c, d, e, f, g, h, i, j, k, l, m, n)
#undef MICC_FIELDS
}

template <typename Value>
concept Optional = requires(Value value) {
  value.has_value();
};
template <typename Value>
concept Plain = std::is_trivially_copyable_v<Value> && !Optional<Value>;
template <typename Value>
concept PlainArray = std::ranges::contiguous_range<Value> && Plain<typename Value::value_type>;
template <typename Value>
concept Pair = requires {
  typename Value::second_type;
};

inline std::string_view take(std::string_view& bytes, size_t count, size_t size = 1) {
  if (count > bytes.size() / size) throw std::runtime_error("a message from another process is malformed");
  return std::exchange(bytes, bytes.substr(count * size)).substr(0, count * size);
}

template <typename Value>
void put(const Value& value, std::string& bytes) {
  static_assert(!std::is_pointer_v<Value> && !std::ranges::view<Value>);
  if constexpr (Plain<Value>) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (Optional<Value>) {
    put(value.has_value(), bytes);
    if (value) put(*value, bytes);
  } else if constexpr (Pair<Value>) {
    put(value.first, bytes);
    put(value.second, bytes);
  } else if constexpr (PlainArray<Value>) {
    put(static_cast<uint32_t>(value.size()), bytes);
    bytes.append(reinterpret_cast<const char*>(value.data()),
                 value.size() * sizeof(typename Value::value_type));
  } else if constexpr (std::ranges::range<Value>) {
    put(static_cast<uint32_t>(value.size()), bytes);
    for (const typename Value::value_type& element : value) put(element, bytes);
  } else {
    visitFields(value, [&](const auto&... fields) { (put(fields, bytes), ...); });
  }
}

template <typename Value>
Value get(std::string_view& bytes) {
  if constexpr (Optional<Value>) {
    return get<bool>(bytes) ? Value(get<typename Value::value_type>(bytes)) : Value();
  } else if constexpr (Pair<Value>) {
    return {get<std::remove_const_t<typename Value::first_type>>(bytes),
            get<typename Value::second_type>(bytes)};
  } else {
    Value value{};
    if constexpr (Plain<Value>) {
      std::memcpy(static_cast<void*>(&value), take(bytes, sizeof value).data(), sizeof value);
    } else if constexpr (PlainArray<Value>) {
      const auto count = get<uint32_t>(bytes);
      const std::string_view elements = take(bytes, count, sizeof(typename Value::value_type));
      value.resize(count);
      elements.copy(reinterpret_cast<char*>(value.data()), elements.size());
    } else if constexpr (std::ranges::range<Value>) {
      for (auto count = get<uint32_t>(bytes); count > 0; --count)
        value.insert(value.end(), get<typename Value::value_type>(bytes));
    } else {
      visitFields(value,
                  [&]<typename... Fields>(Fields&... fields) { ((fields = get<Fields>(bytes)), ...); });
    }
    return value;
  }
}

}  // namespace wire

template <typename Value>
std::string packed(const Value& value) {
  std::string bytes;
  wire::put(value, bytes);
  return bytes;
}

// Throws unless the bytes are exactly one value.
template <typename Value>
Value unpacked(std::string_view bytes) {
  auto value = wire::get<Value>(bytes);
  if (!bytes.empty()) wire::take(bytes, bytes.size() + 1);
  return value;
}

}  // namespace micc
