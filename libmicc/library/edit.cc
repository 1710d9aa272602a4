#include "libmicc/library/edit.h"

namespace micc {
namespace {

NameRow indexedName(const Catalogue& catalogue, const std::string& path) {
  std::optional<NameRow> name = catalogue.name(storedPath(catalogue, path));
  if (!name || name->content == kNoContent) throw FileError(path, "not indexed in this library");
  return std::move(*name);
}

}  // namespace

void forgetFiles(LibraryWriter& writer, const Selection& selection) {
  for (const NameRow& name : selectNames(writer.catalogue(), selection.paths)) {
    if (!selection.admits(asFoundOnDisk(name).status)) continue;
    writer.catalogue().dropName(name.path);
    writer.catalogue().dropLabel(name);
  }
  writer.commit();
}

void relocateFiles(LibraryWriter& writer, const std::string& old_path, const std::string& new_path) {
  Catalogue& catalogue = writer.catalogue();
  const auto asPrefix = [](const std::string& path) { return path == "/" ? "" : path; };
  const std::string from = asPrefix(storedPath(catalogue, old_path));
  const std::string to = asPrefix(libraryPath(new_path));
  std::vector<NameRow> names = selectNames(catalogue, {old_path});
  if (from.empty()) std::erase_if(names, [](const NameRow& name) { return !name.path.starts_with('/'); });
  for (const NameRow& name : names) catalogue.dropName(name.path);
  for (NameRow& name : names) {
    const std::string label = catalogue.label(name.content, name.path);
    name.path.replace(0, from.size(), to);
    if (!label.empty()) catalogue.setLabel(name, label);
    const std::optional<NameRow> there = catalogue.name(name.path);
    if (!there || there->content == kNoContent) {
      catalogue.putName(name);
    } else if (name.content != kNoContent && there->content != name.content) {
      throw FileError(name.path, "the library has another video by this name; forget one of the two first");
    }
  }
  writer.commit();
  if (isMissing(new_path)) report(new_path + ": not there now, so its files are offline");
}

void ignorePair(LibraryWriter& writer, const std::string& first, const std::string& second) {
  Catalogue& catalogue = writer.catalogue();
  catalogue.ignore(indexedName(catalogue, first).path, indexedName(catalogue, second).path);
  writer.commit();
}

void unignorePair(LibraryWriter& writer, const std::string& first, const std::string& second) {
  Catalogue& catalogue = writer.catalogue();
  if (!catalogue.unignore(storedPath(catalogue, first), storedPath(catalogue, second)))
    throw FileError(first, "is not ignored as a pair with " + second);
  writer.commit();
}

void chooseFile(LibraryWriter& writer, const std::string& path, bool chosen) {
  Catalogue& catalogue = writer.catalogue();
  const LibraryFile file = asFoundOnDisk(indexedName(catalogue, path));
  if (!chosen && !catalogue.isChosen(file)) throw FileError(path, "was not chosen to be kept");
  catalogue.setChosen(file, chosen);
  writer.commit();
}

}  // namespace micc
