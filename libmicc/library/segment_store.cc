#include "libmicc/library/segment_store.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "libmicc/cluster/work_folder.h"
#include "libmicc/library/digest.h"
#include "libmicc/library/folder.h"

namespace micc {
namespace {

namespace fs = std::filesystem;

// Long enough for the wait between two to count for little.
constexpr size_t kSentBytes = size_t{8} << 20;

std::string folderKey(const std::string& owner) { return std::string(kSegmentKeys) + owner; }

std::string keyOf(const std::string& path, const std::string& owner) {
  const ContentHash hash = DigestReader(path).hash();
  return fmt::format("{}/{:016x}{:016x}", folderKey(owner), hash[1], hash[0]);
}

std::string ownerOf(const std::string& key) { return fs::path(key).parent_path().filename(); }

// Segments hold small pictures of the videos.
std::string draftPath(const std::string& owner, const std::string& draft) {
  const fs::path path = pathOfKey(folderKey(owner) + "/" + draft);
  if (fs::create_directories(path.parent_path())) {
    fs::permissions(path.parent_path(), fs::perms::owner_all);
    syncFolder(path.parent_path().parent_path());
  }
  return path.string() + ".draft";
}

void giveName(const std::string& draft, const std::string& key) {
  fs::rename(draft, pathOfKey(key));
  syncFolder(fs::path(draft).parent_path());
}

struct SegmentPart {
  std::string key;
  std::string draft;
  std::string bytes;  // none after the last
};

void receivePart(const SegmentPart& part, const Replies<Nothing>&) {
  const std::string draft = draftPath(ownerOf(part.key), part.draft);
  try {
    const FileHandle file(open(draft.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
    if (file.get() < 0) throw FileError::fromErrno(draft, "cannot create");
    for (std::string_view rest = part.bytes; !rest.empty();) {
      const ssize_t written = write(file.get(), rest.data(), rest.size());
      if (written < 0) throw FileError::fromErrno(draft, "cannot write");
      rest.remove_prefix(written);
    }
    if (!part.bytes.empty()) return;
    if (fsync(file.get()) != 0) throw FileError::fromErrno(draft, "cannot write");
    if (keyOf(draft, ownerOf(part.key)) != part.key)
      throw FileError(part.key, "corrupt: its copy has other bytes");
    giveName(draft, part.key);
  } catch (const FileError&) {
    unlink(draft.c_str());
    throw;
  }
}
constexpr Procedure<SegmentPart, Nothing> kReceivePart{"receive-part", Callers::kAnyNode, receivePart};

// `source` is an Input or SeekableBytes.
void sendCopy(const auto& source, const std::string& key, const std::string& host) {
  SegmentPart part{key, randomName(), {}};
  for (uint64_t at = 0; at == 0 || !part.bytes.empty(); at += kSentBytes) {
    part.bytes.resize(std::min<uint64_t>(kSentBytes, source.size() - std::min(at, source.size())));
    if (!part.bytes.empty()) part.bytes.resize(source.readAt(at, part.bytes));
    kReceivePart.call(host, part);
  }
}

struct CopyOrder {
  StoredFile file;
  std::string target;
};

// Replies with whether it could reach the target.
void passOn(const CopyOrder& order, const Replies<bool>& reply) {
  const Input source(requireCopyHere(order.file));
  try {
    sendCopy(source, order.file.key, order.target);
    reply(true);
  } catch (const Unreachable&) {
    reply(false);
  }
}
constexpr Procedure<CopyOrder, bool> kPassOn{"pass-on", Callers::kDriver, passOn};

void inspectCopy(const std::string& key, const Replies<std::string>& reply) {
  const std::string path = pathOfKey(key);
  if (isMissing(path)) return reply("it is missing");
  reply(keyOf(path, ownerOf(key)) == key ? "" : "it is damaged");
}
constexpr Procedure<std::string, std::string> kInspect{"inspect", Callers::kDriver, inspectCopy};

struct SweepOrder {
  std::string owner;
  std::set<std::string> kept;
  std::set<std::string> only;
};

void sweep(const SweepOrder& order, const Replies<Nothing>&) {
  if (order.owner.empty()) return;
  const std::string folder = pathOfKey(folderKey(order.owner));
  for (const std::string& name : namesIn(folder)) {
    const std::string key = fs::path(folderKey(order.owner)) / name;
    if (!order.kept.contains(key) && (order.only.empty() || order.only.contains(key)))
      removeUnlessReserved(fs::path(folder) / name);
  }
  rmdir(folder.c_str());
}
constexpr Procedure<SweepOrder, Nothing> kSweep{"sweep", Callers::kDriver, sweep};

// The nodes that could take a copy. They follow the first holder in the list, so that the segments of one
// node have the same holders, which can then merge them with no traffic.
std::vector<std::string> takersOf(const SegmentCopies& copies) {
  std::vector<std::string> hosts = hostNames();
  if (!copies.hosts.empty())
    std::rotate(hosts.begin(), std::ranges::find(hosts, copies.hosts[0]), hosts.end());
  std::erase_if(hosts, [&](const std::string& host) {
    return isHostDown(host) || std::ranges::count(copies.hosts, host) > 0;
  });
  return hosts;
}

// A node that has no room, or is lost just now, is passed over.
bool tryCopying(const std::string& host, const std::function<void()>& copy) {
  try {
    copy();
    return true;
  } catch (const Unreachable& error) {
    if (!isHostDown(host)) throw;
    report(std::string(error.what()) + "; it gets no replica");
  } catch (const FileError& error) {
    report(fmt::format("{}: cannot take a replica: {}", host, error.what()));
  }
  return false;
}

}  // namespace

StoredFile storedFileOf(const SegmentCopies& copies, std::string name) {
  return {std::move(name), copies.key, copies.bytes, copies.hosts};
}

SegmentCopies keepSegment(const std::string& owner, const std::function<void(Output&)>& write) {
  const std::string draft = draftPath(owner, randomName());
  Output output(draft);
  write(output);
  output.commit();
  SegmentCopies copies{keyOf(draft, owner), static_cast<int64_t>(fs::file_size(draft)), {thisHost()}};
  giveName(draft, copies.key);
  return copies;
}

void offerReplicas(SegmentCopies& copies, int replicas) {
  const Input source(pathOfKey(copies.key));
  try {
    for (const std::string& host : takersOf(copies)) {
      if (std::ssize(copies.hosts) >= replicas) return;
      sendCopy(source, copies.key, host);
      copies.hosts.push_back(host);
    }
  } catch (const std::runtime_error&) {
    return;  // the driver tries again, and reports what is wrong
  }
}

SegmentCopies sendSegment(const std::string& path, const std::string& owner, size_t turn) {
  const Input source(path);
  SegmentCopies copies{keyOf(path, owner), static_cast<int64_t>(source.size()), {}};
  const std::vector<std::string> hosts = takersOf(copies);
  for (size_t step = 0; step < hosts.size() && copies.hosts.empty(); ++step) {
    const std::string& host = hosts[(turn + step) % hosts.size()];
    if (tryCopying(host, [&] { sendCopy(source, copies.key, host); })) copies.hosts = {host};
  }
  if (copies.hosts.empty()) throw Unreachable("no node can take a segment");
  return copies;
}

void restoreReplicas(SegmentCopies& copies, int replicas) {
  for (const std::string& host : takersOf(copies)) {
    if (std::ssize(copies.hosts) - std::ranges::count_if(copies.hosts, isHostDown) >= replicas) return;
    const StoredFile file = storedFileOf(copies, copies.key);
    const auto copy = [&] {
      bool passed = false;
      askHolder(file, [&](const std::string& holder) { passed = kPassOn.call(holder, {file, host}); });
      if (!passed) sendCopy(*openOnNodes(file), file.key, host);
    };
    if (tryCopying(host, copy)) copies.hosts.push_back(host);
  }
}

void fetchSegment(const StoredFile& file, Output& output) {
  const std::shared_ptr<const SeekableBytes> source = openOnNodes(file);
  std::string part(kSentBytes, '\0');
  for (int64_t at = 0; at < file.size; at += kSentBytes)
    output.write({part.data(), source->readAt(at, part)});
}

std::string faultOfCopy(const SegmentCopies& copies, const std::string& host) {
  try {
    return kInspect.call(host, copies.key);
  } catch (const FileError& error) {
    if (error.systemCode() != EIO)
      throw FileError(host + ":" + error.path(), error.cause(), error.systemCode());
    return error.cause();
  }
}

void sweepSegments(const std::string& owner, const std::vector<std::string>& kept,
                   const std::vector<std::string>& only) {
  const SweepOrder order{owner, {kept.begin(), kept.end()}, {only.begin(), only.end()}};
  const std::vector<std::string> hosts = hostNames();
  forAllAtOnce(hosts, [&](const std::string& host) {
    try {
      kSweep.call(host, order);
    } catch (const Unreachable&) {
      return;  // they go another time
    }
  });
}

Procedures segmentProcedures() {
  return {kReceivePart.served(), kPassOn.served(), kInspect.served(), kSweep.served()};
}

}  // namespace micc
