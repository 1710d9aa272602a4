// Debian has no static fmt or Highway, and its static xxHash lacks the dispatcher.
// This file takes their place in the programs for GPU nodes.

// With -fkeep-inline-functions, this yields the functions that libfmt.so would supply.
#define FMT_HEADER_ONLY
#include <fmt/format.h>
#include <hwy/targets.h>
#include <xxhash.h>

// These programs have no Highway kernel to hold down; one that had would fail to link.
void hwy::DisableTargets(int64_t /*targets*/) {}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" XXH64_hash_t XXH3_64bits_withSeed_dispatch(const void* bytes, size_t size, XXH64_hash_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}
