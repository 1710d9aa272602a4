#include "libmicc/features/simd.h"

#include <gtest/gtest.h>

#include "libmicc/io/cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tests/unit/features/simd_test.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

namespace micc::HWY_NAMESPACE {
int64_t compiledTarget() { return HWY_TARGET; }
}  // namespace micc::HWY_NAMESPACE

#if HWY_ONCE
namespace micc {
HWY_EXPORT(compiledTarget);

TEST(Simd, KernelsRunOnTheChosenInstructionSet) {
  // In rising order, so the best is chosen again at the end.
  for (const Isa isa : supportedIsas()) {
    setIsa(isa);
    const int64_t portable = HWY_NEON | HWY_EMU128 | HWY_SCALAR;
    const int64_t wanted = isa == Isa::kAvx512 ? HWY_AVX3 : isa == Isa::kAvx2 ? HWY_AVX2 : portable;
    const int64_t found = HWY_DYNAMIC_DISPATCH(compiledTarget)();
    EXPECT_NE(found & wanted, 0) << isaName(isa) << " runs " << hwy::TargetName(found);
  }
}

}  // namespace micc
#endif
