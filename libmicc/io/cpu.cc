#include "libmicc/io/cpu.h"

#include <hwy/targets.h>
#include <sys/auxv.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>

#include "libmicc/io/error.h"

namespace micc {
namespace {

Isa bestUpTo(Isa most) {
  const std::vector<Isa> isas = supportedIsas();
  return *std::prev(std::ranges::upper_bound(isas, most));
}

Isa isaFromEnvironment() {
  const char* wanted = std::getenv("MICC_ISA");
  if (wanted == nullptr || *wanted == '\0') return supportedIsas().back();
  for (const Isa isa : {Isa::kPortable, Isa::kDotProduct, Isa::kAvx2, Isa::kAvx512}) {
    if (isaName(isa) == wanted) return bestUpTo(isa);
  }
  throw UsageError(std::string("MICC_ISA is '") + wanted + "'; it must be portable, dotprod, avx2 or avx512");
}

Isa& chosenIsa() {
  static Isa isa = isaFromEnvironment();
  return isa;
}

}  // namespace

std::string_view isaName(Isa isa) {
  return std::array{"portable", "dotprod", "avx2", "avx512"}[static_cast<int>(isa)];
}

std::vector<Isa> supportedIsas() {
  std::vector<Isa> isas = {Isa::kPortable};
#ifdef __x86_64__
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return isas;
  isas.push_back(Isa::kAvx2);
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni")) {
    isas.push_back(Isa::kAvx512);
  }
#elif defined(__aarch64__)
  if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) isas.push_back(Isa::kDotProduct);
#endif
  return isas;
}

Isa activeIsa() { return chosenIsa(); }

void setIsa(Isa isa) {
  chosenIsa() = bestUpTo(isa);
  // Highway gives a better target a lower bit, so this also covers those that later versions add.
  const int64_t above_avx2 = HWY_AVX2 - 1;
  hwy::DisableTargets(isa == Isa::kAvx512 ? 0 : isa == Isa::kAvx2 ? above_avx2 : above_avx2 | HWY_AVX2);
}

}  // namespace micc
