#include "libmicc/library/labels.h"

#include <fnmatch.h>
#include <uninorm.h>

#include <cstdlib>
#include <map>
#include <memory>

#include "libmicc/io/error.h"
#include "libmicc/io/table_reader.h"
#include "libmicc/io/text.h"
#include "libmicc/library/selection.h"

namespace micc {
namespace {

constexpr size_t kMostLabelBytes = 1000;

std::string labelIn(const TableRecord& record, std::string_view column) {
  std::string label(trimmed(record.text(column)));
  if (label.size() > kMostLabelBytes) record.fail(column, "the limit is 1,000 bytes");
  if (fnmatch("[0-9][.,][0-9]*E+[0-9][0-9]", label.c_str(), 0) == 0)
    record.fail(column, "a spreadsheet has rounded this number; format the column as text");
  return label;
}

std::string inNormalForm(std::string_view text, uninorm_t form) {
  size_t length = 0;
  const std::unique_ptr<uint8_t, void (*)(void*)> normal(
      u8_normalize(form, reinterpret_cast<const uint8_t*>(text.data()), text.size(), nullptr, &length),
      std::free);
  return normal ? std::string(reinterpret_cast<const char*>(normal.get()), length) : "";
}

// A name may end in a blank, but more often an editor has left one there. macOS spells accents otherwise.
std::optional<NameRow> indexedNameIn(const Catalogue& catalogue, std::string_view path) {
  for (const std::string& spelling : {std::string(path), inNormalForm(trimmed(path), UNINORM_NFC),
                                      inNormalForm(trimmed(path), UNINORM_NFD)}) {
    if (spelling.empty()) continue;
    std::optional<NameRow> name = catalogue.name(storedPath(catalogue, spelling));
    if (name && name->content != kNoContent) return name;
  }
  return std::nullopt;
}

}  // namespace

size_t labelFiles(LibraryWriter& writer, Input& table) {
  const std::vector<std::vector<std::string_view>> layouts = {
      {"path", "label"}, {"file", "label"}, {"path", "id"}, {"file", "id"}};
  Catalogue& catalogue = writer.catalogue();
  std::map<std::string, std::pair<NameRow, std::string>> labels;
  std::vector<std::string> unknown;
  readTableRecords(table, layouts, "", [&](size_t layout, const TableRecord& record) {
    const std::string_view path = record.required(layouts[layout][0]);
    const std::string label = labelIn(record, layouts[layout][1]);
    const std::optional<NameRow> name = indexedNameIn(catalogue, path);
    if (!name) {
      if (!label.empty()) unknown.emplace_back(path);
    } else if (labels.try_emplace(name->path, *name, label).first->second.second != label) {
      record.fail(layouts[layout][0], "an earlier row gives this file another label");
    }
  });
  for (const auto& [path, labelled] : labels) catalogue.setLabel(labelled.first, labelled.second);
  writer.commit();
  for (const std::string& path : unknown) report(path + ": not indexed in this library");
  return unknown.size();
}

}  // namespace micc
