#include "libmicc/cluster/stored_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>
#include <set>
#include <utility>

#include "libmicc/cluster/node_store.h"
#include "libmicc/io/file_system.h"

namespace micc {
namespace {

// The hosts that have failed a caller, each with its message.
using Refusals = std::map<std::string, std::string>;

std::string noReplica(const StoredFile& file, const Refusals& refusals) {
  std::vector<std::string> causes;
  causes.reserve(file.hosts.size());
  for (const std::string& host : file.hosts)
    causes.push_back(refusals.contains(host) ? refusals.at(host) : host + ": it has no copy");
  return fmt::format("{}: no live replica ({})", file.name, fmt::join(causes, "; "));
}

// Each caller starts with another holder, which shares the work out.
const std::string& holderFor(const StoredFile& file, const Refusals& refusals) {
  const size_t first = std::hash<std::string>()(thisHost());
  for (size_t step = 0; step < file.hosts.size(); ++step) {
    const std::string& host = file.hosts[(first + step) % file.hosts.size()];
    if (!refusals.contains(host)) return host;
  }
  throw Unreachable(noReplica(file, refusals));
}

// It stays open for as long as the login lasts.
const Input& heldCopy(const StoredFile& file) {
  static std::map<std::string, Input> held;
  const auto found = held.find(file.key);
  return found != held.end() ? found->second
                             : held.emplace(file.key, Input(requireCopyHere(file))).first->second;
}

void reserve(const std::vector<StoredFile>& files, const Replies<std::vector<bool>>& reply) {
  std::vector<bool> present;
  for (const StoredFile& file : files) {
    const std::optional<std::string> path = copyHere(file);
    if (path && file.path.empty()) flock(heldCopy(file).fd(), LOCK_SH);
    present.push_back(path && access(path->c_str(), R_OK) == 0);
  }
  reply(present);
}
constexpr Procedure<std::vector<StoredFile>, std::vector<bool>> kReserve{"reserve", Callers::kDriver,
                                                                         reserve};

struct ReadRequest {
  StoredFile file;
  std::vector<Extent> extents;
};

void readExtents(const ReadRequest& request, const Replies<std::string>& reply) {
  const Input& input = heldCopy(request.file);
  for (const Extent extent : request.extents) {
    std::string bytes(std::min(extent.size, kMaxRecordBytes), '\0');
    bytes.resize(input.readAt(extent.position, bytes));
    reply(bytes);
  }
}
constexpr Procedure<ReadRequest, std::string> kRead{"read", Callers::kAnyNode, readExtents};

constexpr size_t kPageBytes = 4096;
using Page = std::shared_ptr<const std::string>;

// The pages of all files that were read lately. When the newer half is full, the older one goes.
class PageCache {
 public:
  using Key = std::pair<uint64_t, uint64_t>;  // of the file, and of the page

  Page find(Key key) {
    const std::lock_guard lock(mutex_);
    for (const auto* half : {&newer_, &older_}) {
      if (const auto found = half->find(key); found != half->end()) return found->second;
    }
    return nullptr;
  }

  void add(Key key, Page page) {
    constexpr size_t kPagesInHalf = (size_t{64} << 20) / kPageBytes;
    const std::lock_guard lock(mutex_);
    if (newer_.size() == kPagesInHalf) older_ = std::exchange(newer_, {});
    newer_[key] = std::move(page);
  }

 private:
  std::mutex mutex_;
  std::map<Key, Page> newer_;
  std::map<Key, Page> older_;
};

class BytesOnNodes : public SeekableBytes {
 public:
  explicit BytesOnNodes(StoredFile file) : file_(std::move(file)) {}

  const std::string& name() const override { return file_.name; }
  uint64_t size() const override { return file_.size; }

  size_t readAt(uint64_t position, std::span<char> buffer) const override {
    // More is part of a pass over the whole file, and will not be read again.
    constexpr size_t kMostKept = 256 << 10;
    if (buffer.size() > kMostKept)
      return fetch({{position, buffer.size()}}).at(0).copy(buffer.data(), buffer.size());
    const uint64_t end = std::min(position + buffer.size(), size());
    uint64_t at = position;
    for (std::map<uint64_t, Page> fetched; at < end;) {
      const uint64_t number = at / kPageBytes;
      Page page = fetched.contains(number) ? fetched.at(number) : cache().find({identity_, number});
      if (!page) page = (fetched = fetchPages({at, end - at})).at(number);
      if (page->size() <= at % kPageBytes) break;
      at += page->copy(&buffer[at - position], end - at, at % kPageBytes);
    }
    return at - position;
  }

  void prefetch(Extent extent) const override {
    const std::lock_guard lock(mutex_);
    wanted_.push_back(extent);
  }

 private:
  static PageCache& cache() {
    static PageCache pages;
    return pages;
  }

  std::vector<std::string> fetch(const std::vector<Extent>& extents) const {
    std::vector<std::string> parts;
    askHolder(file_, [&](const std::string& host) {
      parts.clear();
      kRead.call(host, {file_, extents}, [&](const std::string& bytes) { parts.push_back(bytes); });
    });
    return parts;
  }

  // Those of `needed`, and some that have been prefetched.
  std::map<uint64_t, Page> fetchPages(Extent needed) const {
    constexpr size_t kMostAhead = (size_t{8} << 20) / kPageBytes;
    std::set<uint64_t> numbers;
    const auto add = [&](Extent extent, bool even_if_kept) {
      for (uint64_t page = extent.position / kPageBytes; page * kPageBytes < extent.position + extent.size;
           ++page) {
        if (even_if_kept || !cache().find({identity_, page})) numbers.insert(page);
      }
    };
    add(needed, true);
    std::unique_lock lock(mutex_);
    auto next = wanted_.begin();
    for (; next != wanted_.end() && numbers.size() < kMostAhead; ++next) add(*next, false);
    wanted_.erase(wanted_.begin(), next);
    lock.unlock();

    std::vector<Extent> runs;
    for (const uint64_t number : numbers) {
      if (!numbers.contains(number - 1)) runs.push_back({number * kPageBytes, 0});
      runs.back().size += kPageBytes;
    }
    std::map<uint64_t, Page> pages;
    for (size_t run = 0; const std::string& bytes : fetch(runs)) {
      for (size_t at = 0; at < runs.at(run).size; at += kPageBytes) {
        const uint64_t number = (runs[run].position + at) / kPageBytes;
        pages[number] = std::make_shared<const std::string>(bytes, std::min(at, bytes.size()), kPageBytes);
        cache().add({identity_, number}, pages[number]);
      }
      ++run;
    }
    return pages;
  }

  StoredFile file_;
  uint64_t identity_ = std::hash<std::string>()(file_.key);
  mutable std::mutex mutex_;  // guards the next
  mutable std::vector<Extent> wanted_;
};

}  // namespace

std::string pathOfKey(const std::string& key) {
  const bool is_segment = key.starts_with(kSegmentKeys);
  if (!(is_segment || key.starts_with(kStagedKeys)) ||
      key.find_first_not_of("0123456789abcdef/", key.find('/')) != std::string::npos)
    throw FileError(key, "is no key of a stored file");
  return (is_segment ? lastingStoreRoot() : defaultStoreRoot()) + "/" + key;
}

std::optional<std::string> copyHere(const StoredFile& file) {
  struct stat status {};
  const auto hasSize = [&](const std::string& path) {
    return stat(path.c_str(), &status) == 0 && status.st_size == file.size && access(path.c_str(), R_OK) == 0;
  };
  if (std::ranges::count(file.hosts, thisHost()) > 0 && hasSize(pathOfKey(file.key)))
    return pathOfKey(file.key);
  if (hasSize(file.path) && nanosecondsOf(status.st_mtim) == file.modified_ns) return file.path;
  return std::nullopt;
}

std::string requireCopyHere(const StoredFile& file) {
  if (std::optional<std::string> path = copyHere(file)) return std::move(*path);
  throw Unreachable(thisHost() + ": it has no copy");
}

void askHolders(std::span<const StoredFile* const> files, const HolderQuestion& ask) {
  Refusals refusals;
  std::mutex mutex;
  std::vector<size_t> left(files.size());
  std::iota(left.begin(), left.end(), 0);
  while (!left.empty()) {
    std::map<std::string, std::vector<size_t>> shares;
    for (const size_t number : std::exchange(left, {}))
      shares[holderFor(*files[number], refusals)].push_back(number);
    forAllAtOnce(shares, [&](const auto& share) {
      try {
        ask(share.first, share.second);
      } catch (const Unreachable& error) {
        const std::lock_guard lock(mutex);
        refusals[share.first] = error.what();
        left.insert(left.end(), share.second.begin(), share.second.end());
      }
    });
    std::ranges::sort(left);
  }
}

void askHolder(const StoredFile& file, const std::function<void(const std::string&)>& ask) {
  const StoredFile* const only = &file;
  askHolders({&only, 1}, [&](const std::string& host, const std::vector<size_t>&) { ask(host); });
}

std::shared_ptr<const SeekableBytes> openOnNodes(const StoredFile& file) {
  return std::make_shared<BytesOnNodes>(file);
}

void reserveCopies(std::span<StoredFile* const> files) {
  std::map<std::string, std::vector<size_t>> shares;
  for (size_t number = 0; number < files.size(); ++number) {
    for (const std::string& host : files[number]->hosts) shares[host].push_back(number);
  }
  Refusals refusals;
  std::mutex mutex;
  std::vector<std::vector<std::string>> holders(files.size());
  forAllAtOnce(shares, [&](const auto& share) {
    const auto& [host, numbers] = share;
    std::vector<StoredFile> asked;
    for (const size_t number : numbers)
      asked.push_back({"", files[number]->key, files[number]->size, {host}});
    try {
      const std::vector<bool> present = kReserve.call(host, asked);
      const std::lock_guard lock(mutex);
      for (size_t place = 0; place < numbers.size(); ++place) {
        if (present.at(place)) holders[numbers[place]].push_back(host);
      }
    } catch (const Unreachable& error) {
      const std::lock_guard lock(mutex);
      refusals[host] = error.what();
    }
  });
  std::vector<std::string> missing;
  for (size_t number = 0; number < files.size(); ++number) {
    if (holders[number].empty()) missing.push_back(noReplica(*files[number], refusals));
    std::ranges::sort(holders[number]);
    files[number]->hosts = std::move(holders[number]);
  }
  if (!missing.empty()) throw Unreachable(fmt::format("{}", fmt::join(missing, ", and ")));
}

void removeUnlessReserved(const std::string& path) {
  const FileHandle file(open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (flock(file.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) unlink(path.c_str());
}

Procedures storedFileProcedures() { return {kReserve.served(), kRead.served()}; }

}  // namespace micc
