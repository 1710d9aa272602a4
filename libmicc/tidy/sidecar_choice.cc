#include "libmicc/tidy/sidecar_choice.h"

#include <algorithm>
#include <filesystem>

#include "libmicc/tidy/transfer.h"

namespace micc {
namespace {

std::string fileNameOf(const std::string& path) { return path.substr(path.rfind('/') + 1); }

bool onlyDescribes(const std::string& path) {
  const std::string folded = foldName(fileNameOf(path));
  return matchesAny(kSubtitleFiles, folded) ||
         matchesAny("*.nfo|*.xmp|*.json|*.xml|*.thm|*.aae|*.lr[vf]|._*", folded);
}

// "film.en.srt" is made from the name of film.mp4, but "film-budget.xml" may only start like it.
bool isNamedAfterIt(const Belonging& belonging) {
  return std::string_view("-_ ([").find(belonging.role.substr(0, 1)) == std::string_view::npos ||
         matchesAny(kSubtitleFiles, belonging.role);
}

}  // namespace

SidecarChooser::Folder& SidecarChooser::folderOf(const std::string& path) {
  const std::string folder = parentFolder(path);
  return folders_.try_emplace(folder, folder).first->second;
}

std::vector<Belonging> SidecarChooser::belongingsOf(const std::string& path) {
  std::vector<Belonging> found = folderOf(path).finder.find(fileNameOf(path));
  std::ranges::stable_sort(found, {}, &Belonging::role);
  return found;
}

// Any file can own a sidecar, also a raw photo or a sound track that no library has.
const std::vector<std::string>& SidecarChooser::ownersOf(const std::string& path, Folder& folder) {
  if (!folder.owners) {
    auto& owners = folder.owners.emplace();
    for (const ListedName& entry : folder.listing.names()) {
      const std::string owner = folder.listing.pathOf(entry.name);
      std::error_code unknown;
      if (onlyDescribes(owner) || std::filesystem::is_directory(owner, unknown)) continue;
      for (const Belonging& belonging : folder.finder.find(entry.name))
        owners[belonging.file->path()].push_back(owner);
    }
  }
  return (*folder.owners)[path];
}

std::vector<std::string> SidecarChooser::choose(const std::string& spare, const std::string& kept) {
  const std::vector<Belonging> own = belongingsOf(spare);
  if (own.empty()) return {};
  const std::vector<Belonging> others = belongingsOf(kept);
  std::set<std::string> leaving = {spare};
  for (const Belonging& belonging : own) {
    const std::string& path = belonging.file->path();
    std::error_code unknown;
    // The kept file's sidecar may be only a link to this one.
    const auto isTheSame = [&](const Belonging& other) {
      return std::filesystem::equivalent(other.file->path(), path, unknown);
    };
    if (moved_.contains(path) || decisions_.mentions(path) || std::ranges::any_of(others, isTheSame) ||
        !std::filesystem::is_regular_file(path, unknown) || std::filesystem::canonical(path, unknown) != path)
      continue;
    if ((onlyDescribes(path) && isNamedAfterIt(belonging)) || !findLacking({belonging}, others))
      leaving.insert(path);
  }
  const auto stays = [&](const std::string& owner) {
    return !leaving.contains(owner) && !moved_.contains(owner);
  };
  std::vector<std::string> chosen;
  for (const std::string& path : leaving) {
    if (path != spare && std::ranges::none_of(ownersOf(path, folderOf(spare)), stays)) chosen.push_back(path);
  }
  return chosen;
}

}  // namespace micc
