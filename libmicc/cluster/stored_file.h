// Files that lie on nodes, and reading them from any machine.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "libmicc/cluster/procedure.h"
#include "libmicc/io/records.h"

namespace micc {

struct StoredFile {
  std::string name;  // for messages
  std::string key;   // see pathOfKey()
  int64_t size = 0;
  std::vector<std::string> hosts = {};
  // If it is a file of the driver's: where machines that share that storage have it, with this time.
  std::string path = {};
  int64_t modified_ns = 0;
};

// What a key starts with, for a staged copy and for a segment that has no other home.
constexpr std::string_view kStagedKeys = "files/";
constexpr std::string_view kSegmentKeys = "segments/";
// Where this node keeps what has this key.
std::string pathOfKey(const std::string& key);

// The path by which this machine can open the file.
std::optional<std::string> copyHere(const StoredFile& file);
// The same for a holder that is asked about it. Unreachable if it has none, so that another is asked.
std::string requireCopyHere(const StoredFile& file);

// Calls ask(host, numbers of files) until each file has been in a call that returned. Calls are made at once.
// One that throws Unreachable is made again with other holders, and if a file has none left, so does this.
using HolderQuestion = std::function<void(const std::string& host, const std::vector<size_t>& files)>;
void askHolders(std::span<const StoredFile* const> files, const HolderQuestion& ask);
void askHolder(const StoredFile& file, const std::function<void(const std::string& host)>& ask);

// Reads from any holder. What is prefetched comes with the next read, and some of what was read is kept.
std::shared_ptr<const SeekableBytes> openOnNodes(const StoredFile& file);

// Leaves each file with the hosts that answer and have it. They keep it for as long as this process runs,
// whatever a writer does. Unreachable, naming them all, if some files are left with none.
void reserveCopies(std::span<StoredFile* const> files);
// On a node: removes the file, unless it is reserved.
void removeUnlessReserved(const std::string& path);

Procedures storedFileProcedures();

}  // namespace micc
