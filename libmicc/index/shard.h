// An index that nodes hold.
#pragma once

#include <span>
#include <vector>

#include "libmicc/cluster/stored_file.h"
#include "libmicc/index/index.h"

namespace micc {

struct Shard {
  StoredFile file;
  uint32_t stream = 0;  // its number in the file
  uint32_t videos = 0;
  IndexSettings settings = {};
};

// What tasks need to open these indexes. Those on this machine are staged on `replicas` nodes of
// sharedCluster(), or on as many as its options say if that is 0. The rest are reserved where they are.
std::vector<Shard> shareIndexes(std::span<const Index> indexes, int replicas = 0);

std::vector<Index> openShards(std::span<const Shard> shards);

// For a holder that is asked about them. They stay open for as long as the login lasts.
std::vector<Index> heldShards(std::span<const Shard> shards);

inline bool anyRemote(std::span<const Index> indexes) {
  for (const Index& index : indexes) {
    if (index.remote()) return true;
  }
  return false;
}

// As askHolders(), for the indexes that are remote. `here` is called meanwhile with the numbers of the
// others.
void askShards(std::span<const Index> indexes, const std::function<void(const std::vector<size_t>&)>& here,
               const std::function<void(const std::string& host, const std::vector<size_t>&,
                                        const std::vector<Shard>&)>& ask);

}  // namespace micc
