// A vocabulary in the setting of a task.
#pragma once

#include <string>
#include <vector>

#include "libmicc/cluster/cluster.h"
#include "libmicc/cluster/task_files.h"
#include "libmicc/vocabulary/vocabulary.h"

namespace micc {

struct SentVocabulary {
  std::string file;  // empty for the built-in one, which every node has

  static SentVocabulary of(const Vocabulary& vocabulary) {
    if (vocabulary.identity() == builtInVocabulary().identity()) return {};
    SentVocabulary sent{sharedCluster().work().newPath()};
    writeWorkFile(sent.file, [&](Output& output) { writeVocabulary(vocabulary, output); });
    return sent;
  }

  // For TaskOptions.
  std::vector<std::string> files() const {
    return file.empty() ? std::vector<std::string>() : std::vector{file};
  }
  Vocabulary open(TaskFiles& task) const {
    return file.empty() ? builtInVocabulary() : readVocabulary(task.pathOf(file));
  }
};

}  // namespace micc
