// A report as one HTML page that loads nothing else.
#pragma once

#include <string_view>

#include "libmicc/report/sheet.h"

namespace micc {

// The sheet must have been illustrated. The caller then commits the output.
void writePage(const Sheet& sheet, Output& output);

// page.html, page.css, and the folder's scripts as one.
std::string_view pageStart();
std::string_view pageStyle();
std::string_view pageScript();

}  // namespace micc
