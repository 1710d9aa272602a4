#include "libmicc/search/word_lists.h"

#include <algorithm>

namespace micc {

WordLists::WordLists(const Collection& collection, std::span<const Probe> probes) : collection_(collection) {
  std::vector<int64_t> room;
  for (const Probe& probe : probes) {
    if (words_.empty() || words_.back() != probe.word) {
      words_.push_back(probe.word);
      room.push_back(0);
    }
    room.back() = std::max<int64_t>(room.back(), probe.longest);
  }
  std::vector<std::vector<ListPlace>> places;
  for (const Index& index : collection.indexes()) {
    places.push_back(locateLists(index, words_));
    for (size_t word = 0; word < words_.size(); ++word)
      room[word] -= static_cast<int64_t>(places.back()[word].least);
  }
  for (const int64_t left : room) too_long_.push_back(left < 0);
  readers_.reserve(places.size());
  for (size_t index = 0; index < places.size(); ++index) {
    for (size_t word = 0; word < words_.size(); ++word) {
      if (too_long_[word]) places[index][word] = {};
    }
    readers_.emplace_back(collection.indexes()[index], std::move(places[index]));
  }
}

bool WordLists::turnTo(const Probe& probe) {
  if (next_word_ == 0 || words_[next_word_ - 1] != probe.word) readNextList();
  return !too_long_[next_word_ - 1] && size_ <= probe.longest;
}

void WordLists::readNextList() {
  parts_.clear();
  size_ = 0;
  for (size_t index = 0; index < readers_.size(); ++index) {
    slices_.clear();
    readers_[index].read(next_word_, words_[next_word_], slices_);
    for (const PostingSlice& slice : slices_) {
      parts_.push_back({slice, collection_.firstKeyframe(index)});
      size_ += slice.size();
    }
  }
  ++next_word_;
}

}  // namespace micc
