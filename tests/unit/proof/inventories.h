// The fixture for tests that compare the inventories of files made with ffmpeg.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "libmicc/proof/inventory.h"
#include "tests/unit/support.h"

namespace micc {

// Each is the options and the name of one output.
using Outputs = std::vector<std::string>;

inline std::string nameOf(const std::string& output) { return output.substr(output.rfind(' ') + 1); }

// The tests share one folder, in which "source.mp4" is a second of H.264 with B frames, and AAC.
class Inventories : public testing::Test {
 protected:
  static const TestFolder& folder() {
    static const TestFolder shared;
    return shared;
  }

  static void make(const std::string& inputs, const Outputs& outputs) {
    std::string arguments = "-v fatal " + inputs;
    for (const std::string& output : outputs) arguments += " -threads 1 " + output;
    ffmpeg(folder(), arguments);
  }

  static void SetUpTestSuite() {
    make("-f lavfi -i testsrc2=64x48:d=1 -f lavfi -i anoisesrc=seed=1:d=1:r=44100", {"-g 10 source.mp4"});
  }

  static Inventory of(const std::string& name) { return takeInventory({folder() / name}); }
  static Accounting beside(const std::string& own, const std::string& kept = "source.mp4",
                           double offset = 0) {
    return account(of(own), of(kept), offset);
  }
  static Surplus surplus(const std::string& own, const std::string& kept = "source.mp4", double offset = 0) {
    return beside(own, kept, offset).surplus;
  }

  static const Outputs& containers() {
    static const Outputs outputs = {"-c copy a.mp4",
                                    "-c copy -movflags faststart a.mov",
                                    "-c copy a.mkv",
                                    "-c copy a.ts",
                                    "-c copy a.flv",
                                    "-c:a mp3 a.avi",
                                    "a.mpg",
                                    "a.wmv",
                                    "a.ogv",
                                    "a.gif",
                                    "-c:v vp9 -deadline realtime a.webm"};
    [[maybe_unused]] static const bool made = (make("-i source.mp4", outputs), true);
    return outputs;
  }
};

}  // namespace micc
