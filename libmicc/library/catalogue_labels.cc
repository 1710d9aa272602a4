// The table `labels`.
#include <algorithm>

#include "libmicc/io/hash.h"
#include "libmicc/library/catalogue.h"
#include "libmicc/library/database.h"

namespace micc {
namespace {

bool isHashOfOne(uint64_t path_hash, const std::vector<NameRow>& names) {
  return std::ranges::any_of(names, [&](const NameRow& name) { return hashBytes(name.path) == path_hash; });
}

}  // namespace

std::string Catalogue::label(ContentId content, const std::string& path) const {
  if (!is_current_) return {};
  if (std::optional<std::string> own = database_->value<std::string>(
          "SELECT label FROM labels WHERE content = ? AND path_hash = ?", content, hashBytes(path)))
    return std::move(*own);
  std::vector<std::pair<uint64_t, std::string>> others;
  Database::Rows rows = database_->query(
      "SELECT path_hash, label FROM labels WHERE content = ? AND label != '' ORDER BY label", content);
  for (std::pair<uint64_t, std::string> row; rows.next(row.first, row.second);) others.push_back(row);
  if (others.size() < 2) return others.empty() ? "" : others[0].second;
  // A label whose name has gone is that of a file which was moved.
  const std::vector<NameRow> names = namesOf(content);
  const auto moved =
      std::ranges::find_if(others, [&](const auto& row) { return !isHashOfOne(row.first, names); });
  return (moved == others.end() ? others[0] : *moved).second;
}

void Catalogue::setLabel(const NameRow& name, const std::string& text) {
  database_->run("INSERT OR REPLACE INTO labels (content, path_hash, label) VALUES (?, ?, ?)", name.content,
                 hashBytes(name.path), text);
}

void Catalogue::dropLabel(const NameRow& name) {
  database_->run("DELETE FROM labels WHERE content = ? AND path_hash = ?", name.content,
                 hashBytes(name.path));
}

}  // namespace micc
