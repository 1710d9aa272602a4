# Tests, checks and benchmarks. Included by the top-level Makefile.

# One GoogleTest program for each folder of tests/unit.
UNIT_TESTS := $(patsubst tests/unit/%/,$(BUILD)/tests/%,$(wildcard tests/unit/*/))
BENCH_PROGRAMS := $(patsubst tests/bench/%.cc,$(BUILD)/bench/%,$(wildcard tests/bench/*.cc))
BENCHMARKS ?= $(patsubst tests/bench/bench_%.py,%,$(wildcard tests/bench/bench_*.py))
TEST_SUPPORT := $(BUILD)/libtests.a
# These flags halve what the sanitizers add to compiling. AddressSanitizer finds most of what the four checks that are
# left out would, and prints the stack when another traps. Without the trap flag, UBSan also says what was wrong.
SANITIZE_FLAGS := -Og -g1 -fsanitize=address,undefined -fsanitize-undefined-trap-on-error \
  -fno-sanitize=null,vptr,pointer-overflow,object-size --param asan-instrumentation-with-call-threshold=0
VENV := $(BUILD)/venv
# Bats refuses the second option when there is only one job.
BATS = MICC_BUILD="$(abspath $(BUILD))" bats $(if $(filter-out 1,$(JOBS)),--jobs $(JOBS) --no-parallelize-within-files)

.PHONY: programs test unit-tests tool-tests test-crashing test-cluster sanitize lint run-lint bench

$(TEST_SUPPORT): $(call objects,$(wildcard tests/unit/*.cc))
# Test code runs once, so optimising it costs more than it saves.
$(BUILD)/obj/tests/unit/%.o: FILE_FLAGS := -O0
$(BUILD)/obj/tests/unit/%.o: PRECOMPILED := $(BUILD)/obj/tests/unit/common.h.gch
$(BUILD)/obj/tests/unit/common.h.gch: COMMON_HEADERS += gmock/gmock.h

$(UNIT_TESTS): $(BUILD)/tests/%: $$(call folder_objects,tests/unit/$$*) $(TEST_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -lgmock -lgtest_main -lgtest $(LIBS)

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(TOOL_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(LIBS)

programs: all $(UNIT_TESTS) $(BENCH_PROGRAMS) $(BUILD)/paint gpu-check gpu-tools ## Build every program, and run none

test: ## Run the library's tests and the tools' tests
	@scripts/install-packages build demo test
	@tests/count $(MAKE) $(SUBMAKE_FLAGS) --keep-going unit-tests tool-tests

unit-tests: $(UNIT_TESTS:$(BUILD)/tests/%=unit-test-%)
unit-test-%: $(BUILD)/tests/%
	$< --gtest_brief=1

# Preloaded into the tools, to make their I/O fail.
$(BUILD)/tests/faults.so: tests/tools/faults.cc
	@mkdir -p $(@D)
	$(CXX) $(MICC_CXXFLAGS) -O1 -shared -fPIC -o $@ $<

# Takes the place of NVIDIA's libraries.
STAND_IN_GPU := $(BUILD)/tests/gpu/libcuda.so.1
$(STAND_IN_GPU): tests/tools/stand_in_gpu.cc libmicc/video/blend.h
	@mkdir -p $(@D)
	$(CXX) $(MICC_CXXFLAGS) $(MICC_CPPFLAGS) -O1 -shared -fPIC -o $@ $< -lavformat -lavcodec -lavutil
	ln -sf $(@F) $(@D)/libnvcuvid.so.1

tool-tests: all $(BUILD)/tests/faults.so $(STAND_IN_GPU) $(VENV)/test.installed
	$(BATS) tests/tools

test-crashing: all $(BUILD)/tests/faults.so $(STAND_IN_GPU) $(VENV)/test.installed ## List the tools' tests that pass when tools crash; CRASH='a b' picks tools
	MICC_BUILD="$(abspath $(BUILD))" CRASH="$(CRASH)" tests/crashing tests/tools

.PHONY: test-arm64
test-arm64: ## Check under QEMU that the kernels for arm64 give this machine's results
	@scripts/install-packages build demo arm64
	tests/arm64/run $(BUILD)/arm64

test-cluster: ## Provision OpenSSH servers on this machine, and run jobs on them; needs root
	@scripts/install-packages build demo test cluster
	@$(MAKE) $(SUBMAKE_FLAGS) -s deb
	$(BATS) tests/cluster

sanitize: ## Run the library's tests under AddressSanitizer and UBSan
	@scripts/install-packages build demo test
	@ASAN_OPTIONS=handle_sigill=1 \
	  $(MAKE) $(SUBMAKE_FLAGS) BUILD=$(BUILD)/sanitize CXXFLAGS='$(SANITIZE_FLAGS)' CUDA=0 unit-tests

$(VENV)/%.installed: tests/bench/%-requirements.txt
	test -d $(VENV) || python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	@touch $@

lint: ## Check formatting and run the static checkers
	@scripts/install-packages build test lint
	@$(MAKE) $(SUBMAKE_FLAGS) -s run-lint

run-lint: $(PROTO_HEADERS) $(VENV)/lint.installed
	PATH="$(abspath $(VENV))/bin:$$PATH" scripts/lint $(BUILD) -std=c++20 $(MICC_CPPFLAGS) -DMICC_VERSION='""'

bench: ## Time MICC beside its peers; BENCHMARKS='a b' picks some
	@scripts/install-packages build demo bench
	@$(MAKE) $(SUBMAKE_FLAGS) -s tools $(BENCH_PROGRAMS) $(VENV)/bench.installed
	@set -e; for name in $(BENCHMARKS); do \
	  env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE MICC_BUILD="$(abspath $(BUILD))" \
	    $(VENV)/bin/python tests/bench/bench_$$name.py; done

.PHONY: accuracy judge
judge: ## Fit the weights of the search's judge again, on the yardstick's footage
	@scripts/install-packages build demo bench
	@$(MAKE) $(SUBMAKE_FLAGS) -s tools $(BUILD)/bench/dump_evidence $(VENV)/bench.installed
	MICC_BUILD="$(abspath $(BUILD))" $(VENV)/bin/python tests/bench/fit_judge.py

accuracy: ## Measure how many edited copies are found; SET=dir uses a test set that was made before
	@scripts/install-packages build demo bench
	@$(MAKE) $(SUBMAKE_FLAGS) -s tools
	MICC_BUILD="$(abspath $(BUILD))" python3 tests/bench/accuracy.py $${SET:+"$$SET"}
