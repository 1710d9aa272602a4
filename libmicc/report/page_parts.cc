#include "libmicc/report/page.h"

asm(R"(
  .pushsection .rodata.micc_page, "a"
micc_page_start:
  .incbin "libmicc/report/page.html"
  .byte 0
micc_page_style:
  .incbin "libmicc/report/page.css"
  .byte 0
micc_page_script:
  .incbin "libmicc/report/drawing.js"
  .incbin "libmicc/report/decisions.js"
  .incbin "libmicc/report/viewer.js"
  .incbin "libmicc/report/page.js"
  .byte 0
  .popsection
)");

extern "C" const char micc_page_start[];
extern "C" const char micc_page_style[];
extern "C" const char micc_page_script[];

namespace micc {

std::string_view pageStart() { return micc_page_start; }
std::string_view pageStyle() { return micc_page_style; }
std::string_view pageScript() { return micc_page_script; }

}  // namespace micc
