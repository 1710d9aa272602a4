// Stands in for NVIDIA's driver and its video library, so that FFmpeg's hardware path and MICC's run without
// a GPU. Its "GPU memory" is ordinary memory at addresses that fault if the host reads them. It knows the
// pictures of the videos in $GPU_VIDEOS (paths with colons between), and tells which is meant by its coded
// bytes.
//
// GPU_COUNT  how many GPUs there are; 1 by default
// GPU_LOG    a file that gets a line for each context, decoder, picture and download
// GPU_FAULT  "refuse", "full", "fail", "crash" or "wrong"
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>
#include <string>
#include <vector>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
}

#include "libmicc/video/blend.h"

namespace {

constexpr int kOutOfMemory = 2;
constexpr int kNoContext = 201;
constexpr int kUnknownError = 999;
constexpr uintptr_t kGpuAddress = uintptr_t{1} << 62;

template <typename Value>
Value* onHost(Value* gpu) {
  const auto address = reinterpret_cast<uintptr_t>(gpu);
  return reinterpret_cast<Value*>(address ^ kGpuAddress);  // NOLINT(performance-no-int-to-ptr)
}

std::string setting(const char* name) { return std::getenv(name) ? std::getenv(name) : ""; }

void note(const std::string& event) {
  const int log = open(setting("GPU_LOG").c_str(), O_WRONLY | O_APPEND | O_CREAT, 0600);
  if (log < 0) return;
  dprintf(log, "%s\n", event.c_str());
  close(log);
}

// The luma as NVDEC leaves it: deep pixels at the top of 16 bits.
struct Picture {
  std::string coded;
  std::vector<uint8_t> luma;
  unsigned pitch = 0;
};

void takeFrames(AVCodecContext* codec, std::vector<Picture>& pictures) {
  AVFrame* frame = av_frame_alloc();
  while (avcodec_receive_frame(codec, frame) == 0) {
    Picture& picture = pictures.at(frame->pts);
    const int depth = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame->format))->comp[0].depth;
    const int step = depth > 8 ? 2 : 1;
    picture.pitch = (frame->width * step / 256 + 1) * 256;
    picture.luma.resize(size_t{picture.pitch} * frame->height);
    for (ptrdiff_t y = 0; y < frame->height; ++y) {
      uint8_t* row = &picture.luma[y * picture.pitch];
      std::memcpy(row, frame->data[0] + y * frame->linesize[0], static_cast<size_t>(frame->width) * step);
      for (int x = 0; step == 2 && x < frame->width; ++x) reinterpret_cast<uint16_t*>(row)[x] <<= 16 - depth;
    }
    if (setting("GPU_FAULT") == "wrong") std::memset(picture.luma.data(), 0, picture.luma.size() / 8);
  }
  av_frame_free(&frame);
}

std::vector<Picture> readPictures() {
  std::vector<Picture> pictures;
  std::istringstream paths(setting("GPU_VIDEOS"));
  for (std::string path; std::getline(paths, path, ':');) {
    AVFormatContext* format = nullptr;
    if (avformat_open_input(&format, path.c_str(), nullptr, nullptr) < 0) std::abort();
    const AVCodecParameters* parameters = format->streams[0]->codecpar;
    AVCodecContext* codec = avcodec_alloc_context3(avcodec_find_decoder(parameters->codec_id));
    avcodec_parameters_to_context(codec, parameters);
    avcodec_open2(codec, nullptr, nullptr);
    AVPacket* packet = av_packet_alloc();
    for (; av_read_frame(format, packet) == 0; av_packet_unref(packet)) {
      if (packet->stream_index != 0) continue;
      packet->pts = std::ssize(pictures);
      pictures.emplace_back().coded.assign(packet->data, packet->data + packet->size);
      avcodec_send_packet(codec, packet);
      takeFrames(codec, pictures);
    }
    avcodec_send_packet(codec, nullptr);
    takeFrames(codec, pictures);
    av_packet_free(&packet);
    avcodec_free_context(&codec);
    avformat_close_input(&format);
  }
  return pictures;
}

// These two begin as their namesakes in NVIDIA's cuviddec.h do.
struct DecodeCaps {
  int asked[6];
  uint8_t supported;
  uint8_t engines;
  uint16_t formats;
  unsigned most[3];
};
struct PicParams {
  int width, height, surface, field, bottom, second;
  unsigned bytes;
  const char* coded;
};
using Surfaces = std::map<int, const Picture*>;

thread_local std::vector<void*> contexts;

int inContext() { return contexts.empty() ? kNoContext : 0; }

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned) { return 0; }
int cuDeviceGetCount(int* count) {
  *count = setting("GPU_COUNT").empty() ? 1 : std::stoi(setting("GPU_COUNT"));
  return 0;
}
int cuDeviceGet(int* gpu, int number) {
  *gpu = number;
  return 0;
}
// Tests that run side by side have logs of their own, and so seats of their own.
int cuDeviceGetUuid_v2(size_t* identity, int gpu) {
  identity[0] = std::hash<std::string>()(setting("GPU_LOG"));
  identity[1] = gpu;
  return 0;
}
int cuDeviceGetAttribute(int* alignment, int, int) {
  *alignment = 256;
  return 0;
}
int cuGetErrorString(int, const char** text) {
  *text = "a fault of the stand-in";
  return 0;
}
int cuGetErrorName(int status, const char** text) { return cuGetErrorString(status, text); }

int cuCtxCreate_v2(void** context, unsigned, int gpu) {
  note("context " + std::to_string(gpu));
  *context = contexts.emplace_back(&contexts);
  return 0;
}
int cuCtxDestroy_v2(void*) { return 0; }
int cuCtxPushCurrent_v2(void* context) {
  contexts.push_back(context);
  return 0;
}
int cuCtxPopCurrent_v2(void**) {
  if (contexts.empty()) return kNoContext;
  contexts.pop_back();
  return 0;
}
int cuCtxSetCurrent(void* context) {
  cuCtxPopCurrent_v2(nullptr);
  return cuCtxPushCurrent_v2(context);
}

int cuMemAlloc_v2(void** memory, size_t bytes) {
  if (setting("GPU_FAULT") == "full") return kOutOfMemory;
  *memory = onHost(std::malloc(bytes));
  return inContext();
}
int cuMemFree_v2(void* memory) {
  std::free(onHost(memory));
  return inContext();
}
int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t bytes, void*) {
  std::memcpy(onHost(to), from, bytes);
  return inContext();
}
int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t bytes, void*) {
  note("download " + std::to_string(bytes));
  std::memcpy(to, onHost(from), bytes);
  return inContext();
}
int cuStreamSynchronize(void*) { return inContext(); }

int cuModuleLoadData(const void** module, const void* image) {
  constexpr uint32_t kFatBinary = 0xba55ed50;
  *module = image;
  return *static_cast<const uint32_t*>(image) == kFatBinary ? inContext() : kUnknownError;
}
int cuModuleGetFunction(void**, void*, const char*) { return inContext(); }
int cuLaunchKernel(void*, int blocks_across, int blocks_down, int, int width, int height, int, int, void*,
                   void** arguments, void**) {
  micc::Reduction reduction = *static_cast<micc::Reduction*>(arguments[0]);
  for (micc::Reduction::Axis* axis : {&reduction.across, &reduction.down})
    *axis = {onHost(axis->rows), onHost(axis->weights), axis->size};
  reduction.source = onHost(reduction.source);
  reduction.result = onHost(reduction.result);
  for (int y = 0; y < blocks_down * height; ++y) {
    for (int x = 0; x < blocks_across * width; ++x) reduction.writePixel(x, y);
  }
  return inContext();
}

int cuvidGetDecoderCaps(DecodeCaps* caps) {
  caps->supported = setting("GPU_FAULT") != "refuse";
  caps->formats = UINT16_MAX;
  for (unsigned& most : caps->most) most = 1 << 20;
  return 0;
}
int cuvidCreateDecoder(Surfaces** decoder, void*) {
  note("decoder");
  *decoder = new Surfaces;
  return inContext();
}
int cuvidDestroyDecoder(Surfaces* decoder) {
  delete decoder;
  return 0;
}
int cuvidDecodePicture(Surfaces* decoder, const PicParams* parameters) {
  constexpr size_t kStartCodeBytes = 3;
  constexpr int kPicturesBeforeFault = 8;
  static const std::vector<Picture> pictures = readPictures();
  note("picture");
  thread_local int decoded = 0;
  if (++decoded > kPicturesBeforeFault && setting("GPU_FAULT") == "fail") return kUnknownError;
  if (decoded > kPicturesBeforeFault && setting("GPU_FAULT") == "crash") std::abort();
  const std::string_view coded =
      std::string_view(parameters->coded, parameters->bytes).substr(kStartCodeBytes);
  for (const Picture& picture : pictures) {
    if (picture.coded.find(coded) == std::string::npos) continue;
    (*decoder)[parameters->surface] = &picture;
    return inContext();
  }
  return kUnknownError;
}
int cuvidMapVideoFrame64(Surfaces* decoder, int surface, const uint8_t** address, unsigned* pitch, void*) {
  const Picture* picture = (*decoder)[surface];
  if (!picture) return kUnknownError;
  *address = onHost(picture->luma.data());
  *pitch = picture->pitch;
  return inContext();
}
int cuvidUnmapVideoFrame64(Surfaces*, const uint8_t*) { return inContext(); }

// FFmpeg refuses a driver that lacks any of these, though decoding needs none.
int notNeeded() { return kUnknownError; }
}
// NOLINTEND(readability-identifier-naming)

asm(".irp name, "
    "cuArray3DCreate_v2, cuArrayDestroy, "
    "cuDeviceGetName, cuDeviceComputeCapability, cuCtxSetLimit, "
    "cuMemAllocPitch_v2, cuMemAllocManaged, cuMemsetD8Async, cuMemcpy, cuMemcpyAsync, cuMemcpy2D_v2, "
    "cuMemcpy2DAsync_v2, cuMemcpyHtoD_v2, cuMemcpyDtoH_v2, cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, "
    "cuCtxGetDevice, cuDevicePrimaryCtxRetain, cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxSetFlags, "
    "cuDevicePrimaryCtxGetState, cuDevicePrimaryCtxReset, cuStreamCreate, cuStreamQuery, "
    "cuStreamDestroy_v2, cuStreamAddCallback, cuEventCreate, cuEventDestroy_v2, cuEventSynchronize, "
    "cuEventQuery, cuEventRecord, cuLinkCreate, cuLinkAddData, cuLinkComplete, cuLinkDestroy, "
    "cuModuleUnload, cuModuleGetGlobal, cuTexObjectCreate, cuTexObjectDestroy, cuGLGetDevices_v2, "
    "cuGraphicsGLRegisterImage, cuGraphicsUnregisterResource, cuGraphicsMapResources, "
    "cuGraphicsUnmapResources, cuGraphicsSubResourceGetMappedArray, "
    "cuGraphicsResourceGetMappedPointer_v2, cuvidGetDecodeStatus, cuvidReconfigureDecoder, "
    "cuvidCtxLockCreate, cuvidCtxLockDestroy, cuvidCtxLock, cuvidCtxUnlock, cuvidCreateVideoSource, "
    "cuvidCreateVideoSourceW, cuvidDestroyVideoSource, cuvidSetVideoSourceState, "
    "cuvidGetVideoSourceState, cuvidGetSourceVideoFormat, cuvidGetSourceAudioFormat, "
    "cuvidCreateVideoParser, cuvidParseVideoData, cuvidDestroyVideoParser "
    "\n.globl \\name\n.set \\name, notNeeded\n.endr");
