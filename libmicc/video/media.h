// The kinds of file that a folder walk takes.
#pragma once

#include <array>
#include <string_view>

namespace micc {

struct Media {
  bool video = true;
  bool image = false;
  bool sound = false;  // files without a picture
};

struct MediumName {
  std::string_view name;
  bool Media::*taken;
};

// As --media and messages spell them.
constexpr std::array<MediumName, 3> kMediumNames = {
    {{"video", &Media::video}, {"image", &Media::image}, {"sound", &Media::sound}}};

}  // namespace micc
