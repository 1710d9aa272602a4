#include "libmicc/io/cpu.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cstdlib>
#include <string>

#include "libmicc/io/error.h"

namespace micc {
namespace {

Isa isaFromEnvironment() {
  const char* wanted = std::getenv("MICC_ISA");
  const Isa best = supportedIsas().back();
  if (wanted == nullptr || *wanted == '\0') return best;
  for (const Isa isa : {Isa::kPortable, Isa::kAvx2, Isa::kAvx512}) {
    if (isaName(isa) == wanted) return std::min(isa, best);
  }
  throw UsageError(std::string("MICC_ISA is '") + wanted + "'; it must be portable, avx2 or avx512");
}

Isa& chosenIsa() {
  static Isa isa = isaFromEnvironment();
  return isa;
}

}  // namespace

std::string_view isaName(Isa isa) {
  return isa == Isa::kAvx512 ? "avx512" : isa == Isa::kAvx2 ? "avx2" : "portable";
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
#endif
  return isas;
}

Isa activeIsa() { return chosenIsa(); }

void setIsa(Isa isa) {
  chosenIsa() = std::min(isa, supportedIsas().back());
  // Highway gives a better target a lower bit, so this also covers those that later versions add.
  const int64_t above_avx2 = HWY_AVX2 - 1;
  hwy::DisableTargets(isa == Isa::kAvx512 ? 0 : isa == Isa::kAvx2 ? above_avx2 : above_avx2 | HWY_AVX2);
}

}  // namespace micc
