# The vocabulary stage. Included by the top-level Makefile.

$(call objects,libmicc/vocabulary/embedding.cc libmicc/vocabulary/sums_file.cc): FILE_FLAGS := $(VECTORISE)

BUILT_IN := libmicc/vocabulary/built_in.vocab
BUILT_IN_PICTURES ?= 1000
BUILT_IN_CENTROIDS ?= 1024

# The compiler does not see what .incbin reads. The checksum makes a compiler cache notice a change too.
$(call objects,libmicc/vocabulary/built_in.cc): $(BUILT_IN)
$(call objects,libmicc/vocabulary/built_in.cc): FILE_FLAGS = \
  -Wa,--defsym,micc_built_in_checksum=$(firstword $(shell cksum $(BUILT_IN)))

$(BUILD)/paint: $(call objects,tools/training/paint.cc) $(TOOL_SUPPORT) $(LIBRARY)
	$(LINK) $(LIBS)

.PHONY: vocabulary
vocabulary: $(BUILD)/paint $(addprefix $(BUILD)/bin/micc-,sift kmeans kmeans-map he-map) ## Train the built-in vocabulary again
	$(BUILD)/paint -n $(BUILT_IN_PICTURES) | $(BUILD)/bin/micc-sift | $(BUILD)/bin/micc-kmeans --he \
	  --structure halves -k $(BUILT_IN_CENTROIDS) --iterations 30 -o $(BUILT_IN)
