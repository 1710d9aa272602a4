#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "libmicc/index/index_builder.h"
#include "libmicc/index/thumbnails.h"
#include "libmicc/io/file.h"
#include "libmicc/search/neighbourhood.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

constexpr uint32_t kShardWords = 120;

// A word's signatures lie in a band of distances from 0. With bands that are narrow or wide, and sparse or
// crowded, every rule of the cut comes into play.
Index randomShard(const std::string& path, std::mt19937& random) {
  CodedVideo video;
  video.entry.keyframe_times = video.entry.thumbnail_times = {0};
  video.entry.blank = {true};
  video.thumbnail_chunks.append(encodeThumbnails(std::vector<Image>(1)));
  std::vector<Posting> postings;
  for (uint32_t word = 0; word < kShardWords; ++word) {
    const uint32_t nearest = word % 26 + random() % 3;
    const uint32_t width = 1 + random() % (word % 2 ? 2 : 12);
    for (uint32_t count = random() % (2 << random() % 10); count > 0; --count)
      postings.push_back(
          {(uint64_t{1} << (nearest + random() % width)) - 1, word, 0, Place(random() % 4096)});
  }
  video.postings.append(postings);
  Output output(path);
  IndexBuilder builder(output, {});
  builder.add(video);
  builder.finish();
  output.commit();
  return Index::open(path).at(0);
}

TEST(Shards, JoinToExactlyWhatTheWholeGives) {
  const TestFolder folder;
  std::mt19937 random(1);
  std::vector<Probe> probes(kShardWords);
  for (uint32_t word = 0; word < kShardWords; ++word)
    probes[word] = {.word = word, .longest = word % 3 ? UINT32_MAX : 8 * word};
  for (int trial = 0; trial < 12; ++trial) {
    const SearchOptions options{.method = trial % 6 == 5 ? Method::kHe : Method::kFull};
    std::vector<Index> shards;
    std::vector<Neighbourhood> parts;
    for (int shard = 0; shard < 2 + trial % 4; ++shard) {
      shards.push_back(randomShard(folder / "shard", random));
      parts.push_back(findNeighbourhood(Collection({shards.back()}), probes, options).at(0));
      for (NearFeature& feature : parts.back().near) feature.keyframe += shard;
    }
    const Neighbourhood whole = findNeighbourhood(Collection(shards), probes, options).at(0);
    const Neighbourhood joined = joinNeighbourhoods(parts, probes, options);
    ASSERT_GT(whole.near.size(), kShardWords);
    EXPECT_TRUE(asBytes(joined.results) == asBytes(whole.results)) << trial;
    EXPECT_TRUE(asBytes(joined.near) == asBytes(whole.near)) << trial;
  }
}

}  // namespace
}  // namespace micc
