#include "libmicc/index/index.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <utility>

#include "libmicc/index/index_builder.h"
#include "libmicc/index/merge.h"
#include "libmicc/index/posting_reader.h"
#include "libmicc/index/thumbnails.h"
#include "tests/unit/support.h"

namespace micc {
namespace {

using Videos = std::vector<CodedVideo>;

CodedVideo randomVideo(std::mt19937_64& random, size_t keyframes, size_t postings, uint32_t words) {
  CodedVideo video;
  video.entry.path = "caf\xe9" + std::to_string(random() % 1000);
  video.entry.facts.duration = static_cast<double>(keyframes);
  std::vector<Image> thumbnails;
  for (size_t number = 0; number < keyframes; ++number) {
    const double time = static_cast<double>(number) * 1.25;
    video.entry.keyframe_times.push_back(time);
    video.entry.addThumbnail(time, thumbnails.emplace_back(number % 5 == 1 ? Image() : Image(2, 2)));
    if (thumbnails.size() == kThumbnailsPerChunk || number + 1 == keyframes) {
      video.thumbnail_chunks.append(encodeThumbnails(std::exchange(thumbnails, {})));
    }
  }
  std::vector<std::vector<Posting>> lists(keyframes);
  for (size_t number = 0; keyframes > 0 && number < postings; ++number) {
    const auto keyframe = static_cast<uint32_t>(random() % keyframes);
    lists[keyframe].push_back(
        {random(), static_cast<uint32_t>(random() % words), keyframe, Place(random() & 0xffffff)});
  }
  for (const std::vector<Posting>& list : lists) video.postings.append(list);
  return video;
}

std::vector<Posting> sortedPostings(const CodedVideo& video) {
  std::vector<Posting> postings = video.postings.read(0, video.postings.keyframes());
  std::sort(postings.begin(), postings.end());
  return postings;
}

Videos randomVideos(std::mt19937_64& random, size_t count, uint32_t words) {
  Videos videos;
  while (videos.size() < count) videos.push_back(randomVideo(random, random() % 40, random() % 900, words));
  return videos;
}

Index build(const std::string& path, std::span<const CodedVideo> videos, size_t memory = 1 << 20) {
  Output output(path);
  IndexBuilder builder(output, {.features = {}, .vocabulary = 5}, memory);
  for (const CodedVideo& video : videos) builder.add(video);
  builder.finish();
  output.commit();
  return Index::open(path).at(0);
}

std::string merged(const std::string& path, const std::vector<MergeSource>& sources) {
  Output output(path);
  mergeIndexes(sources, output);
  output.commit();
  return readFile(path);
}

// From one word, whose list spans many blocks, to so many that a block's keys overflow.
constexpr std::array<uint32_t, 4> kWordCounts = {1, 40, 5000, 1 << 30};

TEST(Index, VideosComeBackAsTheyWent) {
  const TestFolder folder;
  std::mt19937_64 random(1);
  for (const uint32_t words : kWordCounts) {
    const Videos videos = randomVideos(random, 6, words);
    const Index index = build(folder / "x", videos);
    std::vector<Posting> all;
    const PostingRun run = allPostings(index);
    for (auto batch = run(); !batch.empty(); batch = run()) all.insert(all.end(), batch.begin(), batch.end());
    for (const uint32_t number : {5, 0, 3}) {
      const CodedVideo& wanted = videos[number];
      const Index::Video read = index.video(number);
      EXPECT_EQ(read.entry.path, wanted.entry.path);
      EXPECT_EQ(read.entry.facts, wanted.entry.facts);
      EXPECT_EQ(read.entry.keyframe_times, wanted.entry.keyframe_times);
      EXPECT_EQ(read.entry.blank, wanted.entry.blank);
      ASSERT_EQ(read.chunk_offsets.size(), wanted.thumbnail_chunks.size());
      for (size_t chunk = 0; chunk < wanted.thumbnail_chunks.size(); ++chunk)
        EXPECT_EQ(index.thumbnailChunk(read.chunk_offsets[chunk]), wanted.thumbnail_chunks.at(chunk));
      std::vector<Posting> own;
      for (Posting posting : all) {
        posting.keyframe -= index.firstKeyframe(number);
        if (posting.keyframe < wanted.entry.keyframe_times.size()) own.push_back(posting);
      }
      std::sort(own.begin(), own.end());
      EXPECT_TRUE(own == sortedPostings(wanted));
    }
  }
}

TEST(Index, ListsHaveEveryPostingOfAWordAndNoOther) {
  const TestFolder folder;
  std::mt19937_64 random(2);
  for (const uint32_t words : kWordCounts) {
    // Enough for several pages of blocks.
    const CodedVideo video = randomVideo(random, 3000, 70'000, words);
    const std::vector<Posting> all = sortedPostings(video);
    std::map<uint32_t, std::vector<Posting>> wanted;
    for (int probe = 0; probe < 300; ++probe) {
      wanted[all[random() % all.size()].word];
      wanted[random() % (words + 1)];
    }
    for (const Posting& posting : all) {
      if (wanted.contains(posting.word)) wanted[posting.word].push_back(posting);
    }
    const Index index = build(folder / "x", {&video, 1}, 1 << 24);
    std::vector<uint32_t> probed;
    probed.reserve(wanted.size());
    for (const auto& [word, postings] : wanted) probed.push_back(word);
    std::vector<ListPlace> places = locateLists(index, probed);
    for (size_t number = 0; number < places.size(); ++number) {
      ASSERT_LE(places[number].least, wanted[probed[number]].size());
      ASSERT_GE(places[number].least + 3 * kPostingsPerBlock, wanted[probed[number]].size());
      if (number % 5 == 4) places[number] = {};
    }
    ListReader reader(index, places);
    for (size_t number = 0; number < places.size(); ++number) {
      if (number % 5 == 4) continue;
      const uint32_t word = probed[number];
      std::vector<PostingSlice> slices;
      reader.read(number, word, slices);
      std::vector<Posting> found;
      for (const PostingSlice& slice : slices) {
        for (size_t at = 0; at < slice.size(); ++at)
          found.push_back({slice.signature(at), slice.word(at), slice.keyframe(at), slice.place(at)});
      }
      ASSERT_TRUE(found == wanted[word]) << "word " << word << " of " << words;
    }
  }
}

TEST(Index, SpillingAndMergingGiveTheSameBytes) {
  const TestFolder folder;
  std::mt19937_64 random(3);
  for (const uint32_t words : kWordCounts) {
    const Videos videos = randomVideos(random, 7, words);
    build(folder / "whole", videos);
    build(folder / "spilt", videos, 20'000);
    const std::span all(videos);
    const std::vector<MergeSource> parts = {{build(folder / "a", all.first(3))},
                                            {build(folder / "b", {})},
                                            {build(folder / "c", all.subspan(3))}};
    EXPECT_TRUE(readFile(folder / "spilt") == readFile(folder / "whole"));
    EXPECT_TRUE(merged(folder / "merged", parts) == readFile(folder / "whole"));
  }
}

TEST(Index, MergingCanDropVideos) {
  const TestFolder folder;
  std::mt19937_64 random(4);
  const Videos videos = randomVideos(random, 4, 100);
  const Index index = build(folder / "all", videos);
  build(folder / "kept", Videos{videos[1], videos[3]});
  EXPECT_TRUE(merged(folder / "merged", {{index, {true, false, true, false}}}) == readFile(folder / "kept"));
}

TEST(Index, APostingTakesLittleOverFourteenBytesEvenAmongAMillionWords) {
  const TestFolder folder;
  std::mt19937_64 random(5);
  const CodedVideo video = randomVideo(random, 40, 10'000, 1 << 20);
  build(folder / "x", {&video, 1});
  EXPECT_LT(readFile(folder / "x").size(), 143'000);
}

TEST(Index, AllDamageIsRefused) {
  const TestFolder folder;
  std::mt19937_64 random(6);
  build(folder / "x", Videos{randomVideo(random, 3, 5, 9), randomVideo(random, 1, 2, 9)});
  expectAllDamageRefused(folder / "x", [](const std::string& path) { Index::open(path).at(0).check(); });
  expectAllDamageRefused(folder / "x", [](const std::string& path) {
    Output nowhere("/dev/null");
    mergeIndexes({{Index::open(path).at(0)}}, nowhere);
  });
}

}  // namespace
}  // namespace micc
