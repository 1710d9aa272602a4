// The option of the tools that walk folders.
#pragma once

#include <algorithm>
#include <sstream>
#include <string>
#include <vector>

#include "libmicc/io/error.h"
#include "libmicc/io/text.h"
#include "libmicc/video/media.h"
#include "tools/command.h"

namespace micc {

class MediaOption {
 public:
  explicit MediaOption(Command& command, const std::string& preset = "video") : lists_{preset} {
    command.texts("--media", lists_, "video|image|sound",
                  "What to take from folders; join several with commas. Default: " + preset);
  }
  MediaOption(const MediaOption&) = delete;
  MediaOption& operator=(const MediaOption&) = delete;

  // Only once the command runs.
  Media media() const {
    Media chosen{.video = false};
    for (const std::string& list : lists_) {
      std::istringstream words(list + ',');
      for (std::string word; std::getline(words, word, ',');) {
        const auto* medium = std::ranges::find(kMediumNames, trimmed(word), &MediumName::name);
        if (medium == kMediumNames.end())
          throw UsageError("--media: '" + word + "' is not video, image or sound");
        chosen.*medium->taken = true;
      }
    }
    return chosen;
  }

 private:
  std::vector<std::string> lists_;
};

}  // namespace micc
