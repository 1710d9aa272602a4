#include "libmicc/library/page_store.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "libmicc/io/hash.h"
#include "libmicc/library/library_file.h"

namespace micc {
namespace {

// Up to this size, about 15,000 names, a database is written whole and checked whole in milliseconds, and
// sqlite3 can open it. It is also the most that a writer's changes take in memory.
constexpr uint64_t kMostWholePages = (4 << 20) / kPageBytes;
// A page file is written afresh at this multiple of its pages in use. That adds at most two pages of work to
// each one that was appended.
constexpr double kMostPageFileGrowth = 1.5;

using Checksum = std::array<uint64_t, 1>;
constexpr std::string_view kPageFileSuffix = ".pages";
// After SQLite's header and that of its empty table of tables.
constexpr size_t kHeadPosition = 108;

std::string pageFileOf(const std::string& catalogue, uint64_t generation) {
  return fmt::format("{}.{}{}", catalogue, generation, kPageFileSuffix);
}

void writeCatalogueFile(std::string_view image, const std::string& path) {
  Output output(path);
  output.write(image);
  output.write(asBytes(Checksum{hashBytes(image)}));
  output.commit();
}

}  // namespace

PageStore::PageStore(const std::string& source, std::optional<LibraryFolder> home)
    : name_(source.empty() && home ? home->catalogue() : source), home_(std::move(home)) {
  if (source.empty()) return;
  source_ = std::make_unique<MappedFile>(source);
  const std::string_view bytes = source_->bytes();
  if (bytes.size() < kPageBytes || bytes.size() % kPageBytes != sizeof(Checksum))
    throw damagedCatalogue(name_, "wrong length");
  image_ = bytes.substr(0, bytes.size() - sizeof(Checksum));
  if (!bytes.ends_with(asBytes(Checksum{hashBytes(image_)}))) throw damagedCatalogue(name_, "wrong checksum");
  count_ = image_.size() / kPageBytes;
  if (count_ > 1) return;
  Head head;
  image_.copy(reinterpret_cast<char*>(&head), sizeof head, kHeadPosition);
  generation_ = head.generation;
  count_ = head.count;
  file_.emplace(pageFileOf(name_, generation_), head.root);
}

// The spare is written first, so that there is never a catalogue without one.
std::vector<std::string> PageStore::catalogues() const {
  return {home_.value().spareCatalogue(), home_.value().catalogue()};
}

std::vector<std::string> PageStore::pageFiles(uint64_t generation) const {
  std::vector<std::string> paths = catalogues();
  for (std::string& path : paths) path = pageFileOf(path, generation);
  return paths;
}

void PageStore::read(uint64_t number, Page& page) {
  if (const auto changed = changed_.find(number); changed != changed_.end()) {
    page = changed->second;
  } else if (file_) {
    file_->read(number, page);
  } else if (number < image_.size() / kPageBytes) {
    image_.copy(page.data(), kPageBytes, number * kPageBytes);
  } else {
    page = {};
  }
}

void PageStore::write(uint64_t number, const Page& page) {
  changed_[number] = page;
  count_ = std::max(count_, number + 1);
  uncommitted_ = true;
  if (home_ && changed_.size() > kMostWholePages) moveChangesToFile(false);
}

void PageStore::truncate(uint64_t count) {
  changed_.erase(changed_.lower_bound(count), changed_.end());
  count_ = count;
}

PageFile& PageStore::moveChangesToFile(bool afresh) {
  if (!afresh && file_ && (file_->isAppending() || file_->appendTo(pageFiles(generation_)))) {
    for (const auto& [number, page] : std::exchange(changed_, {})) file_->write(number, page);
    return *file_;
  }
  PageFile fresh = PageFile::create(pageFiles(++generation_));
  syncFolder(home_.value().path);
  Page page;
  for (uint64_t number = 0; number < count_; ++number) {
    read(number, page);
    fresh.write(number, page);
  }
  changed_.clear();
  return file_.emplace(std::move(fresh));
}

// To SQLite this is a database with no tables, so any release can read the schema's version from it.
std::string PageStore::headPage(const Head& head) {
  constexpr size_t kPageCountPosition = 28;
  constexpr std::array<char, 12> kOnePageNoneFree = {0, 0, 0, 1};
  constexpr std::array<char, 8> kEmptyTable = {13, 0, 0, 0, 0, kPageBytes >> 8};
  Page first;
  read(0, first);
  std::string page(first.data(), kHeadPosition - kEmptyTable.size());
  page.replace(kPageCountPosition, kOnePageNoneFree.size(), asBytes(kOnePageNoneFree));
  page.append(asBytes(kEmptyTable)).append(asBytes(std::array{head})).resize(kPageBytes);
  return page;
}

void PageStore::publish(bool afresh) {
  std::string image;
  if (count_ <= kMostWholePages) {
    Page page;
    for (uint64_t number = 0; number < count_; ++number) {
      read(number, page);
      image += asBytes(page);
    }
    changed_.clear();
    file_.reset();
  } else {
    const bool overgrown = file_ && file_->bytes() > kMostPageFileGrowth * count_ * kPageBytes;
    const PageFile::Link root = moveChangesToFile(afresh || overgrown).sync();
    image = headPage({generation_, count_, root});
  }
  image_ = committed_image_ = std::move(image);
  source_.reset();
  for (const std::string& path : catalogues()) writeCatalogueFile(image_, path);
  syncFolder(home_.value().path);
}

// A writer that is killed between the two catalogues leaves a spare that needs files which are about to go.
void PageStore::undoUnfinishedCommit() const {
  const std::string spare = catalogues().front();
  const std::string_view checksum = source_->bytes().substr(image_.size());
  if (!isMissing(spare) && MappedFile(spare).bytes().ends_with(checksum)) return;
  writeCatalogueFile(image_, spare);
  syncFolder(home_.value().path);
}

void PageStore::commit(bool afresh) {
  if (uncommitted_ || afresh) {
    publish(afresh);
  } else if (!spare_is_current_) {
    undoUnfinishedCommit();
  }
  uncommitted_ = false;
  spare_is_current_ = true;
  const std::vector<std::string> in_use = file_ ? pageFiles(generation_) : std::vector<std::string>();
  for (const std::string& name : namesIn(home_.value().path)) {
    const std::string path = home_.value().path + "/" + name;
    if (path.starts_with(catalogues().back()) && path.ends_with(kPageFileSuffix) &&
        std::ranges::count(in_use, path) == 0)
      unlink(path.c_str());
  }
}

}  // namespace micc
