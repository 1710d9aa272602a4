// Pads a library out with synthetic videos, for bench_scale.py. docs/scale.md describes them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "libmicc/index/index_writer.h"
#include "libmicc/index/posting_reader.h"
#include "libmicc/index/thumbnails.h"
#include "libmicc/io/error.h"
#include "libmicc/library/library.h"
#include "libmicc/library/writer.h"
#include "libmicc/search/version.h"
#include "libmicc/vocabulary/quantiser.h"
#include "tools/command.h"

using namespace micc;

namespace {

// The mean length of the paper's videos.
constexpr uint32_t kSyntheticKeyframes = 164;

// The standard engines would take longer than writing the postings does.
class QuickRandom {
 public:
  uint64_t bits() {
    state_ += 0xa0761d6478bd642f;
    const auto product = static_cast<__uint128_t>(state_) * (state_ ^ 0xe7037ed1a0b428db);
    return static_cast<uint64_t>(product ^ product >> 64);
  }
  size_t below(size_t limit) { return (bits() >> 32) * limit >> 32; }
  double share() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

 private:
  uint64_t state_ = 0;
};

const Index& onlySegment(const Library& library, const std::string& folder) {
  if (library.segments().size() != 1) throw FileError(folder, "must have one segment; compact it");
  return library.segments()[0];
}

// What real footage does with each word.
class FootageModel {
 public:
  FootageModel(const Index& index, uint32_t word_count) : words_(word_count) {
    const PostingRun run = allPostings(index);
    for (auto batch = run(); !batch.empty(); batch = run()) {
      for (const Posting& posting : batch) {
        words_[posting.word].real.push_back({posting.signature, index.videoOf(posting.keyframe)});
        places_.push_back(posting.place);
      }
    }
    weigh();
  }

  // `count` postings, spread over the keyframes from `first` to `end`.
  void draw(uint32_t word, size_t count, uint32_t first, uint32_t end, std::vector<Posting>& postings) {
    const double step = (end - first) / static_cast<double>(count);
    postings.resize(count);
    for (size_t number = 0; number < count; ++number) {
      const auto keyframe = static_cast<uint32_t>((static_cast<double>(number) + random_.share()) * step);
      postings[number] = {signature(word), word, std::min(first + keyframe, end - 1),
                          places_[random_.below(places_.size())]};
    }
  }

  size_t drawCount(uint32_t word, double postings) {
    return static_cast<size_t>(words_[word].share * postings + random_.share());
  }

  // How often a real feature meets another video's, and a synthetic one, in its word and at a few distances.
  void printCollisions() {
    Collisions real;
    Collisions synthetic;
    const auto all = static_cast<double>(places_.size());
    for (uint32_t word = 0; word < words_.size(); ++word) {
      for (const RealFeature& one : words_[word].real) {
        synthetic.add(one.signature ^ signature(word), words_[word].share / all);
        for (const RealFeature& other : words_[word].real) {
          if (one.video != other.video) real.add(one.signature ^ other.signature, 1 / (all * all));
        }
      }
    }
    real.print("Real features of two videos");
    synthetic.print("A real and a synthetic feature");
  }

 private:
  struct RealFeature {
    uint64_t signature;
    uint32_t video;
  };
  struct WordUse {
    std::vector<RealFeature> real;
    double share = 0;  // of all postings
  };
  struct Collisions {
    double word = 0;
    double within_24 = 0;
    double within_16 = 0;

    void add(uint64_t difference, double weight) {
      word += weight;
      within_24 += std::popcount(difference) <= 24 ? weight : 0;
      within_16 += std::popcount(difference) <= 16 ? weight : 0;
    }
    void print(const char* what) const {
      fmt::print("{}\t1 in {:.0f}\t{:.1f}%\t{:.2f}%\n", what, 1 / word, 100 * within_24 / word,
                 100 * within_16 / word);
    }
  };

  // A word keeps the postings that it has outside the video that uses it most, which says nothing of other
  // footage. The rest are shared out by how common each half of the word is.
  void weigh() {
    const auto halves = static_cast<size_t>(std::ceil(std::sqrt(words_.size())));
    const auto all = static_cast<double>(places_.size());
    std::vector<double> rows(halves);
    std::vector<double> columns(halves);
    double spare = 0;
    for (size_t word = 0; word < words_.size(); ++word) {
      std::map<uint32_t, int> by_video;
      int most = 0;
      for (const RealFeature& feature : words_[word].real) most = std::max(most, ++by_video[feature.video]);
      const double share = static_cast<double>(words_[word].real.size()) / all;
      words_[word].share = share - most / all;
      spare += most / all;
      rows[word / halves] += share;
      columns[word % halves] += share;
    }
    for (size_t word = 0; word < words_.size(); ++word)
      words_[word].share += spare * rows[word / halves] * columns[word % halves];
  }

  // A real signature of the word with a quarter of its bits flipped. Where there are few, that would make
  // copies of them, so it is random.
  uint64_t signature(uint32_t word) {
    constexpr size_t kEnoughFeatures = 12;
    const std::vector<RealFeature>& real = words_[word].real;
    if (real.size() < kEnoughFeatures || real.front().video == real.back().video) return random_.bits();
    return real[random_.below(real.size())].signature ^ (random_.bits() & random_.bits());
  }

  std::vector<WordUse> words_;
  std::vector<Place> places_;
  QuickRandom random_;
};

// A video of each real one's thumbnails, repeated, and upside down so that it is a copy of nothing.
std::vector<CodedVideo> syntheticLooks(const Index& index) {
  std::vector<CodedVideo> looks;
  for (uint32_t number = 0; number < index.videoCount(); ++number) {
    const Index::Video real = index.video(number);
    if (!real.entry.hasUsablePicture()) continue;
    std::vector<Image> pictures = index.thumbnails(real, 0);
    for (Image& picture : pictures) std::ranges::reverse(picture.pixels);
    CodedVideo& look = looks.emplace_back();
    look.entry.facts = real.entry.facts;
    look.entry.facts.duration = kSyntheticKeyframes;
    std::vector<Image> chunk;
    for (uint32_t second = 0; second < kSyntheticKeyframes; ++second) {
      look.entry.keyframe_times.push_back(second);
      look.entry.addThumbnail(second, chunk.emplace_back(pictures[second % pictures.size()]));
      if (chunk.size() == kThumbnailsPerChunk || second + 1 == kSyntheticKeyframes)
        look.thumbnail_chunks.append(encodeThumbnails(std::exchange(chunk, {})));
    }
  }
  return looks;
}

std::string syntheticPath(uint32_t video) { return fmt::format("/synthetic/{}.mp4", video); }

// The planted videos keep their numbers.
void writeGrownSegment(const Index& planted, const Index& real, uint32_t word_count, uint32_t videos,
                       Output& output) {
  IndexWriter writer(output, planted.settings());
  for (uint32_t number = 0; number < planted.videoCount(); ++number) writer.copyVideo(planted, number, false);
  std::vector<CodedVideo> looks = syntheticLooks(real);
  for (uint32_t number = planted.videoCount(); number < videos; ++number) {
    CodedVideo& look = looks.at(number % looks.size());
    look.entry.path = syntheticPath(number);
    writer.addVideo(look.entry, look.thumbnail_chunks);
  }

  const uint32_t first = planted.keyframeCount();
  const uint32_t added = (videos - planted.videoCount()) * kSyntheticKeyframes;
  const double postings = static_cast<double>(real.postingCount()) / real.keyframeCount() * added;
  FootageModel model(real, word_count);
  model.printCollisions();
  std::vector<Posting> batch;
  uint32_t word = 0;
  const auto synthetic = [&] {
    for (batch.clear(); batch.empty() && word < word_count; ++word)
      model.draw(word, model.drawCount(word, postings), first, first + added, batch);
    return std::span<const Posting>(batch);
  };
  writer.finish({allPostings(planted), synthetic});
}

// The synthetic videos count as compared already, and their files as offline.
void catalogueGrownSegment(LibraryWriter& writer, uint32_t planted, uint32_t videos) {
  Catalogue& catalogue = writer.catalogue();
  const std::vector<ContentId> contents = catalogue.contentsOf(catalogue.segments().at(0));
  const int64_t segment = writer.addSegment(writer.draftPath(0), videos);
  for (uint32_t video = 0; video < planted; ++video) catalogue.moveContent(contents[video], segment, video);
  for (uint32_t video = planted; video < videos; ++video) {
    const ContentId content = catalogue.addContent({segment, video, 1, {video, {video, 0}}});
    catalogue.putName({syntheticPath(video), {0, video, 1, 0, 0}, content});
    catalogue.setCompared(content, kSearchVersion);
  }
  writer.commit();
}

}  // namespace

int main(int argc, char** argv) {
  Command command("grow_library",
                  "Pads a library out with synthetic videos. Prints how often features share a word, and how "
                  "often those are within 24 and 16 bits.",
                  "grow_library --model footage.library --keyframes 2000000 planted.library");
  std::string folder;
  std::string model_folder;
  int keyframes = 0;
  command.text("library", folder, "LIBRARY", "The library to pad out");
  command.text("--model", model_folder, "LIBRARY", "A library of the real footage to imitate");
  command.number("--keyframes", keyframes, 0, kMaxKeyframes, "How many the library is to have");
  return command.run(argc, argv, [&] {
    LibraryWriter writer(folder, IfLocked::kWait);
    const Library library(folder);
    const Library model(model_folder);
    const Index& planted = onlySegment(library, folder);
    const uint32_t missing = std::max<uint32_t>(keyframes, planted.keyframeCount()) - planted.keyframeCount();
    const uint32_t videos = planted.videoCount() + (missing + kSyntheticKeyframes - 1) / kSyntheticKeyframes;
    Output output(writer.draftPath(0));
    writeGrownSegment(planted, onlySegment(model, model_folder),
                      Quantiser(library.vocabulary(), {.device = Device::kCpu}, 0).wordCount(), videos,
                      output);
    output.commit();
    catalogueGrownSegment(writer, planted.videoCount(), videos);
    return Outcome::kDone;
  });
}
