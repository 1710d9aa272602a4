# Builds MICC into $(BUILD)/bin. `make help` lists the targets.

VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
CXXFLAGS ?= -O2
JOBS ?= $(shell nproc)
# Of a folder that was compiled as one unit, only LLD drops both the unused code and the libraries that it calls.
LLD := $(shell command -v ld.lld)
JOIN ?= $(if $(LLD),1)
# A folder's name may hold a dollar sign.
export override VIDEOS := $(value VIDEOS)

# Recursive calls use every core unless the caller chose a number.
SUBMAKE_FLAGS = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

# -ffp-contract=off keeps scalar arithmetic the same on every processor; kernels fuse explicitly.
MICC_CXXFLAGS := -std=c++20 -Wall -Wextra -Wshadow $(if $(WERROR),-Werror) -pthread -ffp-contract=off \
  -fno-math-errno -fno-trapping-math -fopenmp-simd -ffunction-sections -fdata-sections
# -O2 leaves loops of unknown length scalar.
VECTORISE := -ftree-vectorize -fvect-cost-model=dynamic
PKG_CONFIG ?= pkg-config
PACKAGES := libavformat libavcodec libswscale libswresample libavutil sqlite3 libhwy protobuf-lite libzstd \
  libxxhash libarchive fmt libpng libheif mount eigen3
# pkg-config is asked only when a recipe runs, because `make demo` may have to install it first.
MICC_CPPFLAGS = -I. -isystem $(BUILD)/gen $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))
# With --as-needed, a tool loads only the libraries that it calls.
MICC_LDFLAGS := -pthread $(if $(LLD),-fuse-ld=lld) -Wl,--as-needed,--gc-sections
# VLFeat and libunistring have no file for pkg-config.
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lvl -lunistring
# SURF is all templates but for a version check. The shared dlib would bring BLAS and its threads along.
LIBS += -l:libdlib.a
COMPILE = $(CXX) $(MICC_CXXFLAGS) $(CPPFLAGS) $(MICC_CPPFLAGS) $(CXXFLAGS) $(FILE_FLAGS) -MD -MP -c -o $@
LINK = $(CXX) $(CXXFLAGS) $(MICC_LDFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^)

objects = $(patsubst %.cc,$(BUILD)/obj/%.o,$(1))
# The objects of some folders. Each folder is compiled as one unit, which halves the time of a full build.
# JOIN= compiles file by file, which is quicker after a small change. Tests are always joined, since most of their
# time goes on GoogleTest's headers.
# Files that include themselves, or need their own flags or prerequisites, stay apart.
APART := $(if $(JOIN),$(shell grep -lE 'HWY_TARGET_INCLUDE|incbin|MICC_VERSION' libmicc/*/*.cc tests/unit/*/*.cc))
joinable = $(if $(JOIN)$(filter tests/%,$(1)),$(filter-out $(APART),$(wildcard $(1)/*.cc)))
folder_objects = $(foreach folder,$(1),$(call objects,$(if $(call joinable,$(folder)),$(folder)/joined.cc) \
  $(filter-out $(call joinable,$(folder)),$(wildcard $(folder)/*.cc))))

PROTO_SOURCES := $(patsubst %.proto,$(BUILD)/gen/%.pb.cc,$(wildcard proto/*.proto))
PROTO_HEADERS := $(PROTO_SOURCES:.cc=.h)
LIBRARY := $(BUILD)/libmicc.a
LIBRARY_OBJECTS := $(call folder_objects,$(patsubst %/,%,$(wildcard libmicc/*/))) $(PROTO_SOURCES:.cc=.o)
TOOL_SUPPORT := $(BUILD)/libtools.a
TOOLS := $(patsubst tools/%.cc,$(BUILD)/bin/%,$(wildcard tools/micc-*.cc))
MAN_PAGES := $(patsubst man/%.scd,$(BUILD)/man/%,$(wildcard man/*.scd))
# Files that are installed as they are.
PROTOS := $(wildcard proto/*.proto)
EXAMPLES := $(wildcard scripts/examples/*.mk scripts/examples/*.py)
EXAMPLE_PROGRAMS := scripts/examples/experiment-tables
TOP_DOCS := README.md CHANGELOG.md
DOCS := $(wildcard docs/*.*)

.PHONY: all tools man install deb demo packages clean help
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.SUFFIXES:

all: tools man ## Build the tools and their man pages
tools: $(TOOLS)
man: $(MAN_PAGES)

-include cuda/rules.mk
-include libmicc/vocabulary/rules.mk
-include libmicc/report/rules.mk
include tests/rules.mk

$(BUILD)/gen/%.pb.cc $(BUILD)/gen/%.pb.h: %.proto
	@mkdir -p $(BUILD)/gen
	protoc --cpp_out=$(BUILD)/gen $<

$(BUILD)/gen/%.pb.o: $(BUILD)/gen/%.pb.cc $(PROTO_HEADERS)
	$(CXX) -std=c++20 $(CPPFLAGS) $(MICC_CPPFLAGS) -ffunction-sections $(CXXFLAGS) -c -o $@ $<

# The headers that most files read are compiled once, for the files with no flags of their own. `make lint` goes
# without, so it finds a missing #include.
COMMON_HEADERS := algorithm array chrono cmath deque filesystem fmt/format.h functional map memory mutex numeric \
  optional set span string unordered_map vector
PRECOMPILED = $(if $(FILE_FLAGS),,$(BUILD)/obj/common.h.gch)
$(BUILD)/%/common.h.gch:
	@mkdir -p $(@D)
	printf '#include <%s>\n' $(COMMON_HEADERS) >$(basename $@)
	$(COMPILE) -x c++-header $(basename $@)

# -MD, not -MMD: the generated headers count as system headers.
$(BUILD)/obj/%.o: %.cc $$(PRECOMPILED) | $(PROTO_HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) $(PRECOMPILED:%.gch=-include %) $<

$(BUILD)/obj/%/joined.o: $$(call joinable,$$*) $$(PRECOMPILED) | $(PROTO_HEADERS)
	@mkdir -p $(@D)
	printf '#include "%s"\n' $(call joinable,$*) | $(COMPILE) $(PRECOMPILED:%.gch=-include %) -Wno-subobject-linkage -x c++ -

$(BUILD)/obj/libmicc/io/version.o: FILE_FLAGS := -DMICC_VERSION='"$(VERSION)"'
$(BUILD)/obj/libmicc/io/version.o: Makefile
$(call objects,$(addprefix libmicc/device/,cpu_assigner.cc least_chooser.cc panel.cc)): FILE_FLAGS := $(VECTORISE)
# Option parsing is slow to optimise and takes no time to run.
$(BUILD)/obj/tools/command.o: FILE_FLAGS := -Os

$(LIBRARY): $(LIBRARY_OBJECTS)
$(TOOL_SUPPORT): $(call objects,$(filter-out tools/micc-%,$(wildcard tools/*.cc)))
$(BUILD)/%.a:
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(TOOL_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(LIBS)

$(BUILD)/man/%: man/%.scd
	@mkdir -p $(@D)
	scdoc <$< >$@

install: SHARE = $(DESTDIR)$(PREFIX)/share
install: all ## Install under PREFIX (/usr/local), staged in DESTDIR if set
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(TOOLS)
	@set -e; for page in $(MAN_PAGES); do install -D -m 644 -t "$(SHARE)/man/man$${page##*.}" $$page; done
	install -D -m 644 -t "$(SHARE)/micc/proto" $(PROTOS)
	install -D -m 644 -t "$(SHARE)/micc/examples" $(EXAMPLES)
	install -t "$(SHARE)/micc/examples" $(EXAMPLE_PROGRAMS)
	install -D -m 644 -t "$(SHARE)/doc/micc" $(TOP_DOCS)
	install -D -m 644 -t "$(SHARE)/doc/micc/docs" $(DOCS)
	install -D -m 644 -t "$(SHARE)/micc" scripts/completion.bash
	install -d "$(SHARE)/bash-completion/completions"
	@set -e; for tool in $(notdir $(TOOLS)); do \
	  ln -sf ../../micc/completion.bash "$(SHARE)/bash-completion/completions/$$tool"; done

deb: $(BUILD)/micc.deb ## Build a Debian package, build/micc.deb
$(BUILD)/micc.deb: $(TOOLS) $(MAN_PAGES) Makefile scripts/make-deb scripts/completion.bash \
  $(PROTOS) $(EXAMPLES) $(EXAMPLE_PROGRAMS) $(TOP_DOCS) $(DOCS)
	rm -rf $(BUILD)/deb
	@$(MAKE) --no-print-directory -s install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/micc
	scripts/make-deb $(BUILD)/deb $@ $(VERSION) \
	  $(if $(filter-out 0,$(CUDA)),"$$($(NVCC) --version | sed -n 's/.*release \([0-9.]*\).*/\1/p')" '$(CUDA_TARGETS)')

packages: ## Install the Debian packages that the build needs
	@scripts/install-packages build

# It builds the man pages too, or `sudo make install` would leave them in $(BUILD), owned by root.
demo: ## Index generated footage, or VIDEOS=dir, and find edited copies
	@scripts/install-packages build demo
	@echo 'Building MICC. The first time takes a few minutes.'
	@$(MAKE) $(SUBMAKE_FLAGS) -s all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" scripts/demo $(BUILD)/demo $${VIDEOS:+"$$VIDEOS"}

clean: ## Remove everything that was built
	rm -rf $(BUILD)

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 16

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
