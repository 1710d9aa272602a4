#include "libmicc/dups/folder_listing.h"

#include <fnmatch.h>
#include <unicase.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>

namespace micc {
namespace {

// Those whose first `length` bytes are `folded`.
std::span<const ListedName> namesBeginning(std::span<const ListedName> names, std::string_view folded,
                                           size_t length) {
  const auto head = [&](const ListedName& one) { return std::string_view(one.folded).substr(0, length); };
  return {std::ranges::lower_bound(names, folded, {}, head),
          std::ranges::upper_bound(names, folded, {}, head)};
}

}  // namespace

std::string foldName(std::string_view name) {
  std::string folded(name);
  if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; })) {
    for (char& letter : folded) letter += letter >= 'A' && letter <= 'Z' ? 'a' - 'A' : 0;
    return folded;
  }
  size_t length = 0;
  const std::unique_ptr<uint8_t, decltype(&free)> bytes(
      u8_casefold(reinterpret_cast<const uint8_t*>(name.data()), name.size(), nullptr, UNINORM_NFC, nullptr,
                  &length),
      free);
  if (!bytes) throw std::bad_alloc();
  return folded.assign(reinterpret_cast<const char*>(bytes.get()), length);
}

std::string_view stemOf(std::string_view name) {
  const size_t dot = name.rfind('.');
  return dot == 0 ? name : name.substr(0, dot);
}

bool matchesAny(std::string_view patterns, const std::string& name) {
  std::string pattern;
  for (size_t start = 0; start < patterns.size(); start += pattern.size() + 1) {
    pattern = patterns.substr(start, patterns.find('|', start) - start);
    if (fnmatch(pattern.c_str(), name.c_str(), 0) == 0) return true;
  }
  return false;
}

FolderListing::FolderListing(std::string path) : path_(std::move(path)) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path_, error), end; !error && entry != end;
       entry.increment(error)) {
    std::string name = entry->path().filename();
    names_.push_back({foldName(name), std::move(name)});
  }
  complete_ = !error;
  std::ranges::sort(names_, {}, [](const ListedName& one) { return std::tie(one.folded, one.name); });
}

std::string FolderListing::pathOf(std::string_view name) const {
  return (path_ == "/" ? path_ : path_ + '/') + std::string(name);
}

std::span<const ListedName> FolderListing::named(std::string_view folded) const {
  return namesBeginning(names_, folded, std::string_view::npos);
}

std::span<const ListedName> FolderListing::startingWith(std::string_view folded) const {
  return namesBeginning(names_, folded, folded.size());
}

bool FolderListing::listsExactly(std::string_view name) const {
  return std::ranges::count(named(foldName(name)), name, &ListedName::name) > 0;
}

}  // namespace micc
