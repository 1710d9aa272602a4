#include "libmicc/vocabulary/vocabulary_proto.h"

// The trained file is committed, not built: features differ by rounding between instruction sets, and every
// machine must have the same vocabulary. `make vocabulary` trains it again.
asm(R"(
  .pushsection .rodata.micc_built_in, "a"
micc_built_in_begin:
  .incbin "libmicc/vocabulary/built_in.vocab"
micc_built_in_end:
  .popsection
)");

extern "C" const char micc_built_in_begin[];
extern "C" const char micc_built_in_end[];

namespace micc {

Vocabulary builtInVocabulary() {
  const size_t size =
      reinterpret_cast<uintptr_t>(micc_built_in_end) - reinterpret_cast<uintptr_t>(micc_built_in_begin);
  RecordReader source(Input("built-in vocabulary", {micc_built_in_begin, size}), proto::KIND_VOCABULARY);
  return readVocabulary(source);
}

}  // namespace micc
