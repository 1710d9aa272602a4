// Bulk data that grows with the length of a video, in bounded memory.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "libmicc/io/file.h"

namespace micc {

// A list of records that only grows. The first few are held in memory, and the rest in a ScratchFile.
class Spool {
 public:
  // Over five minutes of a stored video's postings, so that most videos need no file.
  static constexpr size_t kUsualMemory = size_t{2} << 20;

  explicit Spool(size_t memory = kUsualMemory) : room_(memory) {}

  void append(std::string_view record);
  size_t size() const { return held_.size() + spilt_.size(); }
  // Thread-safe.
  std::string at(size_t number) const;

 private:
  size_t room_;
  std::vector<std::string> held_;
  std::vector<Extent> spilt_;
  std::shared_ptr<ScratchFile> file_;  // which copies share
};

}  // namespace micc
