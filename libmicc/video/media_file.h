// One regular file, opened by MICC and lent to libavformat, which can open nothing else.
#pragma once

#include <string>
#include <string_view>

#include "libmicc/io/file.h"
#include "libmicc/video/libav.h"
#include "libmicc/video/video.h"

namespace micc {

class MediaFile {
 public:
  // Recognises the format by content and reads the header.
  MediaFile(std::string path, Heartbeat heartbeat);
  MediaFile(const MediaFile&) = delete;
  MediaFile& operator=(const MediaFile&) = delete;

  AVFormatContext& format() const { return *format_; }
  // By the first of libavformat's names for the format: "mov", "matroska", "mpegts".
  bool is(std::string_view name) const { return format_name_ == name; }
  bool isStill() const { return still_; }

  const std::string& path() const { return path_; }
  int64_t size() const { return size_; }
  // The first few kilobytes.
  std::string_view head() const { return head_; }

  void beat() const {
    if (heartbeat_) heartbeat_();
  }

  // Passes on the status of a libavformat call, unless the disk or the memory failed during it.
  int check(int status) const;

 private:
  struct IoRelease {
    void operator()(AVIOContext* io) const;
  };

  static int readBytes(void* self, uint8_t* buffer, int size);
  static int64_t seekTo(void* self, int64_t offset, int whence);

  void openFile();
  const AVInputFormat* recognise();
  void readHeader(const AVInputFormat* demuxer);

  std::string path_;
  Heartbeat heartbeat_;
  FileHandle handle_;
  int64_t size_ = 0;
  int64_t position_ = 0;
  int read_error_ = 0;
  std::string head_;
  std::string_view format_name_;
  bool still_ = false;
  std::unique_ptr<AVIOContext, IoRelease> io_;
  std::unique_ptr<AVFormatContext, LibavRelease<avformat_close_input>> format_;
};

}  // namespace micc
