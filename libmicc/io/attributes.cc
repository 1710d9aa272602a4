#include "libmicc/io/attributes.h"

#include <sys/xattr.h>

#include <cerrno>

namespace micc {
namespace {

// `get` is listxattr() or getxattr(), with all but the buffer given.
template <typename Get>
std::optional<std::string> fetchAttributeBytes(Get get) {
  const ssize_t needed = get(nullptr, 0);
  if (needed < 0) return std::nullopt;
  std::string bytes(needed, '\0');
  if (needed > 0 && get(bytes.data(), bytes.size()) != needed) return std::nullopt;
  return bytes;
}

}  // namespace

std::optional<ExtendedAttributes> readExtendedAttributes(
    const std::string& path, const std::function<bool(const std::string&)>& wanted) {
  ExtendedAttributes attributes;
  errno = 0;
  const std::optional<std::string> names =
      fetchAttributeBytes([&](char* buffer, size_t size) { return listxattr(path.c_str(), buffer, size); });
  if (!names) return errno == ENOTSUP || errno == ENOSYS ? std::optional(attributes) : std::nullopt;
  for (size_t start = 0; start < names->size();) {
    const std::string name = &(*names)[start];
    start += name.size() + 1;
    if (wanted && !wanted(name)) continue;
    const std::optional<std::string> value = fetchAttributeBytes(
        [&](char* buffer, size_t size) { return getxattr(path.c_str(), name.c_str(), buffer, size); });
    if (!value) return std::nullopt;
    attributes[name] = *value;
  }
  return attributes;
}

}  // namespace micc
