// The packets of a source of bytes, which is lent to libavformat. That can open nothing else.
#pragma once

#include <climits>
#include <exception>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "libmicc/video/byte_source.h"
#include "libmicc/video/libav.h"
#include "libmicc/video/transport_tables.h"
#include "libmicc/video/video.h"

namespace micc {

class Demuxer {
 public:
  // Recognises the format by content and reads the header. `begin` is 0, or the nextPiece() of another.
  Demuxer(std::shared_ptr<ByteSource> source, Heartbeat heartbeat, int64_t begin = 0);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;

  AVFormatContext& format() const { return *format_; }
  // Some formats add to these as they are read.
  std::span<AVStream*> streams() const { return {format_->streams, format_->nb_streams}; }
  // By the first of libavformat's names for the format: "mov", "matroska", "mpegts".
  bool is(std::string_view name) const { return format_name_ == name; }
  bool isStill() const { return format_name_.ends_with("_pipe"); }
  // Of a HEIC or AVIF image, whose one packet holds plain pixels. Otherwise null.
  const char* unpackedCodec() const { return unpacked_codec_; }

  const std::string& path() const { return source_->name(); }
  // Of the whole source, or as much of it as has been read if it does not say.
  int64_t size() const { return source_->size().value_or(position_); }
  // The first few kilobytes.
  std::string_view head() const { return head_; }

  // The next packet of any track that is not discarded, or null at the end. A still is one packet.
  PacketPtr read();

  // Goes to the last key packet of `stream` by `timestamp`. False if there is no index that can be trusted.
  bool seek(int stream, int64_t timestamp);

  // For a reader that wants little of the file, before it reads a packet.
  void prepareToLeap();
  // Goes to the last key packet of `stream` by `timestamp`, but at least to the first after `reached`. False
  // if the index has none.
  bool leap(int stream, int64_t reached, int64_t timestamp);
  // For a format that has no index, and can be read from anywhere.
  bool leapToByte(int64_t position);

  // libavformat cannot follow a transport stream into another codec, so reading ends there. This is where
  // the rest begins, once read() has returned null.
  std::optional<int64_t> nextPiece() const { return tables_ ? tables_->change() : std::nullopt; }

  // What has been met so far.
  struct Progress {
    bool joined_file = false;  // another follows, which libavformat and players pass over
    bool ended = false;
    bool skipped_data = false;
    bool last_packet_partial = false;
    double last_timestamp = 0;  // of any track, in seconds
  };
  const Progress& progress() const { return progress_; }

 private:
  struct IoRelease {
    void operator()(AVIOContext* io) const;
  };

  static int readBytes(void* self, uint8_t* buffer, int size);
  static int64_t seekBytes(void* self, int64_t offset, int whence);

  // Passes on the status of a libavformat call, unless the source or the memory failed during it.
  int check(int status) const;
  void openBytes();
  const AVInputFormat* recognise();
  void readHeader(const AVInputFormat* demuxer);
  void probeStreams();
  PacketPtr readStill();
  void notePacket(AVPacket& packet);

  std::shared_ptr<ByteSource> source_;
  Heartbeat heartbeat_;
  int64_t begin_;
  int64_t position_;
  int most_read_ = INT_MAX;  // bytes at a time
  std::optional<bool> orderly_index_;
  std::exception_ptr read_error_;
  std::string head_;
  std::string_view format_name_;
  const char* unpacked_codec_ = nullptr;
  std::optional<TransportTables> tables_;
  int64_t packets_end_ = 1;  // in the source
  Progress progress_;
  std::unique_ptr<AVIOContext, IoRelease> io_;
  std::unique_ptr<AVFormatContext, LibavRelease<avformat_close_input>> format_;
};

}  // namespace micc
