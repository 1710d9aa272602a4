# The report's markup, style and scripts. Included by the top-level Makefile.

# The compiler does not see what .incbin reads. The checksum makes a compiler cache notice a change too.
PAGE_PARTS := $(wildcard $(addprefix libmicc/report/*.,html css js))
$(call objects,libmicc/report/page_parts.cc): $(PAGE_PARTS)
$(call objects,libmicc/report/page_parts.cc): FILE_FLAGS = \
  -Wa,--defsym,micc_page_checksum=$(firstword $(shell cat $(PAGE_PARTS) | cksum))
