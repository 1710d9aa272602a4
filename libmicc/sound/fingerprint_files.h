// Fingerprinting files without decoding their pictures.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/sound/fingerprint_stream.h"
#include "libmicc/video/extract_keyframes.h"
#include "libmicc/video/worker_pool.h"

namespace micc {

class FingerprintWorkers : public WorkerPool {
 public:
  explicit FingerprintWorkers(const WorkLimits& limits);

  // Sets `file` to what its path holds, unless there is a fault.
  std::optional<JobFault> fingerprint(FingerprintedFile& file);
};

// The work of micc-sound, which is to sound what extractKeyframes() is to pictures. Returns the number of
// files that could not be read, or only in part.
size_t extractFingerprints(const std::vector<std::string>& paths, const WalkOptions& walk_options,
                           const WorkLimits& limits, const KeyframeOutput& output);

}  // namespace micc
