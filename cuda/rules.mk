# The CUDA back end. Included by the top-level Makefile. CUDA=0 builds without it.

# The second place also serves `sudo make install`, which has another PATH.
NVCC ?= $(firstword $(shell command -v nvcc) $(wildcard /usr/local/cuda/bin/nvcc) nvcc)
NVCC := $(NVCC)
# Toolkits before 12 lack C++20.
CUDA ?= $(if $(shell $(NVCC) --version 2>/dev/null | grep -E 'release (1[2-9]|[2-9][0-9])'),1,0)
CUDA := $(CUDA)
# sm_80's machine code also runs on sm_86 and sm_89. Later chips compile the PTX.
CUDA_TARGETS ?= compute_75,code=sm_75 compute_80,code=sm_80 compute_90a,code=sm_90a compute_90,code=compute_90
NVCCFLAGS ?= -O2

LIBRARY_OBJECTS += $(call objects,$(filter-out cuda/absent.cc,$(wildcard cuda/*.cc)))
ifeq ($(CUDA),0)
LIBRARY_OBJECTS += $(call objects,cuda/absent.cc)
else
LIBRARY_OBJECTS += $(BUILD)/obj/cuda/engine.o $(BUILD)/obj/cuda/frame_reducer.o
CUDA_ROOT := $(dir $(realpath $(shell command -v $(NVCC))))..
# The static runtime looks for the driver only when it is first called, so tools start without one.
CUDA_LIBS := -L$(CUDA_ROOT)/lib64 -L$(CUDA_ROOT)/lib -lcudart_static -ldl -lrt
LIBS += $(CUDA_LIBS)
endif

# This file is rewritten when a setting changes. The library then is too, with the right members.
CUDA_STAMP := $(BUILD)/cuda-settings
CUDA_SETTINGS := $(strip $(CUDA) $(CUDA_ROOT) $(CUDA_TARGETS) $(NVCCFLAGS))
ifneq ($(file <$(CUDA_STAMP)),$(CUDA_SETTINGS))
.PHONY: $(CUDA_STAMP)
endif
$(CUDA_STAMP):
	@mkdir -p $(@D)
	@echo '$(CUDA_SETTINGS)' >$@
$(call objects,cuda/gpus.cc): $(CUDA_STAMP)

$(BUILD)/obj/cuda/engine.o: cuda/engine.cu $(CUDA_STAMP)
	@mkdir -p $(@D)
	$(NVCC) -std=c++20 -I. $(addprefix -gencode=arch=,$(CUDA_TARGETS)) -Xcompiler=-Wall,-Wextra \
	  $(if $(WERROR),-Werror=all-warnings) $(NVCCFLAGS) -MD -MP -c -o $@ $<

# The kernel that reduces frames is data, which the driver loads.
$(BUILD)/gen/reduce_kernel.h: cuda/reduce_kernel.cu libmicc/video/blend.h $(CUDA_STAMP)
	@mkdir -p $(@D)
	$(NVCC) -std=c++20 -I. $(addprefix -gencode=arch=,$(CUDA_TARGETS)) $(NVCCFLAGS) -fatbin -o $@.fatbin $<
	$(CUDA_ROOT)/bin/bin2c --const --static --type longlong --name kReduceKernel $@.fatbin >$@

$(BUILD)/obj/cuda/frame_reducer.o: cuda/frame_reducer.cu $(BUILD)/gen/reduce_kernel.h
	@mkdir -p $(@D)
	$(COMPILE) -isystem $(CUDA_ROOT)/include -x c++ $<

# Programs for GPU nodes. They need only the C library there, which stays shared because it loads the driver.
.PHONY: gpu-check gpu-tools gpu-bench
GPU_TOOLS := $(addprefix $(BUILD)/gpu/micc-,kmeans-init kmeans-map kmeans-reduce he-map he-reduce ifi)
STATIC_PARTS := $(call objects,cuda/node/static_parts.cc)
$(STATIC_PARTS): FILE_FLAGS := -O0 -fkeep-inline-functions

gpu-check: $(BUILD)/gpu/gpu-check ## Build build/gpu/gpu-check, which compares GPUs with the CPU
gpu-tools: $(GPU_TOOLS) ## Link micc-kmeans-map and others statically, into build/gpu

$(BUILD)/gpu/gpu-check: $(call objects,cuda/node/gpu_check.cc)
$(BUILD)/gpu/gpu_job: $(call objects,tests/bench/gpu_job.cc)
$(GPU_TOOLS): $(BUILD)/gpu/%: $(BUILD)/obj/tools/%.o
$(GPU_TOOLS) $(BUILD)/gpu/gpu-check $(BUILD)/gpu/gpu_job: $(STATIC_PARTS) $(TOOL_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -static-libstdc++ -static-libgcc -Wl,-Bstatic -lprotobuf-lite -lzstd -lxxhash -Wl,-Bdynamic $(CUDA_LIBS)

gpu-bench: gpu-check gpu-tools $(BUILD)/gpu/gpu_job ## Time a GPU beside its peers; FEATURES=file gives the descriptors
	MICC_BUILD="$(abspath $(BUILD))" python3 tests/bench/gpu_race.py "$$FEATURES"
