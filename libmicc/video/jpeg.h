#pragma once

#include <string>

#include "libmicc/video/colour_picture.h"

namespace micc {

std::string encodeJpeg(const ColourPicture& planes);

}  // namespace micc
