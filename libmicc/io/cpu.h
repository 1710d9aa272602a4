// Which kernels this processor runs.
#pragma once

#include <string_view>
#include <vector>

// Before a function of plain loops: compiles it for each width of vector, and lets the loader choose. Its
// results must not depend on the width, so $MICC_ISA has no say.
#if defined(__x86_64__) && !defined(__clang__)
#define MICC_VECTORISED [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define MICC_VECTORISED
#endif

namespace micc {

// In rising order. kAvx512 stands for F, BW, DQ and VL together with VNNI. kDotProduct is arm64's extension
// of that name; NEON is part of what is portable there.
enum class Isa { kPortable, kDotProduct, kAvx2, kAvx512 };

// "portable", "dotprod", "avx2" or "avx512".
std::string_view isaName(Isa isa);

// Those that the processor has, in rising order.
std::vector<Isa> supportedIsas();

// The best supported one, held down by setIsa() or else by $MICC_ISA. Kernels written with intrinsics
// switch on this; Highway's dispatch follows it once a tool or test has called setIsa().
Isa activeIsa();
void setIsa(Isa isa);

}  // namespace micc
