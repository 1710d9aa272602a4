// The names in a folder, to be looked up in any letter case.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace micc {

// The same for names that differ only in letter case or Unicode form. ASCII becomes lower case.
std::string foldName(std::string_view name);

// Without the last extension.
std::string_view stemOf(std::string_view name);

// Whether `name` matches one of some shell patterns, which are separated by '|'.
bool matchesAny(std::string_view patterns, const std::string& name);

struct ListedName {
  std::string folded;
  std::string name;
};

class FolderListing {
 public:
  explicit FolderListing(std::string path);

  // False if the folder could not be read to its end.
  bool isComplete() const { return complete_; }
  const std::string& path() const { return path_; }
  std::string pathOf(std::string_view name) const;

  // In order of their folded forms, as are the next two.
  std::span<const ListedName> names() const { return names_; }
  std::span<const ListedName> named(std::string_view folded) const;
  std::span<const ListedName> startingWith(std::string_view folded) const;
  bool listsExactly(std::string_view name) const;

 private:
  std::string path_;
  std::vector<ListedName> names_;
  bool complete_;
};

}  // namespace micc
