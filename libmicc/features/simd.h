// Included before Highway by each kernel file. Other targets add compile time and no speed, and those with
// vectors of unknown size cannot keep vectors in arrays. It names those allowed, as Highway keeps adding
// more.
#pragma once

#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))

// Before a loop of constant length, so that arrays of vectors stay in registers.
#define MICC_UNROLLED _Pragma("GCC unroll 16")
