// A vocabulary as messages, for its own file and for the partials that repeat it.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "libmicc/io/records.h"
#include "libmicc/vocabulary/vocabulary.h"
#include "proto/vocabulary.pb.h"

namespace micc {

// Bulk data is written in records of about this size, which stay in the cache while they are checked.
constexpr size_t kBlockBytes = size_t{1} << 19;

proto::Tally toProto(const Tally& tally);
Tally fromProto(const proto::Tally& message);

proto::VocabularySettings toProto(const VocabularyOutline& outline);
// These fail through `source` on anything impossible.
VocabularyOutline checkedOutline(const proto::VocabularySettings& message, const RecordReader& source);
void appendBlock(const proto::VocabularyBlock& block, Vocabulary& vocabulary, const RecordReader& source);
// After the last block.
void checkArrays(const Vocabulary& vocabulary, const RecordReader& source);

void forEachBlock(const Vocabulary& vocabulary,
                  const std::function<void(const proto::VocabularyBlock&)>& use);

// The stream that `source` is at the start of.
Vocabulary readVocabularyStream(RecordReader& source);
// The same, and nothing may follow it.
Vocabulary readVocabulary(RecordReader& source);

template <typename Value>
void appendValues(std::string_view bytes, std::vector<Value>& values, const RecordReader& source) {
  if (bytes.size() % sizeof(Value) != 0) source.fail("corrupt: an array ends within a number");
  appendValues(bytes, values);
}

}  // namespace micc
