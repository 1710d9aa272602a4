// The record stream that every MICC file is made of (docs/formats.md): magic, header, checksummed protobuf
// records, trailer. Streams concatenate. Damage of any sort is a FileError.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "libmicc/io/file.h"
#include "proto/stream.pb.h"

namespace micc {

using Message = google::protobuf::MessageLite;

// A longer record is refused before anything is allocated for it. Writers split bulk data well below this.
constexpr size_t kMaxRecordBytes = size_t{256} << 20;

// Every stream starts with this. As in PNG, a transfer in text mode would change it.
constexpr std::string_view kMagic = "\x89MICC\r\n\x1a";

// "features", "index" and so on.
std::string_view kindName(proto::Kind kind);

class RecordWriter {
 public:
  // Writes the header. Refuses a terminal with a UsageError.
  RecordWriter(Output& output, proto::Kind kind, const Message& settings, uint64_t vocabulary = 0);

  // Returns the record's offset from the start of the stream.
  uint64_t write(const Message& record);

  // Writes the trailer; without it readers refuse the stream. The caller then commits the output.
  void finish(uint64_t entry = 0);

 private:
  void writeFrame(uint8_t role, const Message& message);

  Output& output_;
  std::string frame_;
  uint64_t offset_ = 0;
  uint64_t records_ = 0;
  uint64_t chain_ = 0;
};

// Reads the streams of one file or pipe in order:
//
//   RecordReader reader(path, proto::KIND_FEATURES);
//   do {
//     auto settings = reader.settings<proto::FeatureSettings>();
//     while (reader.next(record)) ...
//   } while (reader.nextStream());
class RecordReader {
 public:
  // Reads the first header. Every stream must be of `kind`; KIND_UNKNOWN accepts any.
  RecordReader(const std::string& path, proto::Kind kind) : RecordReader(Input(path), kind) {}
  RecordReader(Input input, proto::Kind kind);

  const proto::Header& header() const { return header_; }

  // For a reader that accepts any kind: fails as one of this kind would have.
  void requireKind(proto::Kind kind) const;

  template <typename Settings>
  Settings settings() const {
    Settings parsed;
    if (!parsed.ParseFromString(header_.settings())) fail("corrupt: unreadable settings");
    return parsed;
  }

  // Reads the current stream's next record. Returns false once its trailer has been checked.
  bool next(Message& record);

  // If the input is a file and its next record starts with field number `field`, moves past that record
  // unread. The stream is checked only once every such record has been through readAt(), which is
  // thread-safe.
  std::optional<Extent> passOver(int field);
  void readAt(Extent extent, Message& record) const;

  // After next() has returned false: moves to the following stream, or returns false at the end of input.
  bool nextStream();

  const std::string& name() const { return input_.name(); }

  // Throws a FileError that names this input.
  [[noreturn]] void fail(std::string cause) const;

 private:
  void countRecord(size_t size, std::string_view frame_end);
  void readExactly(std::span<char> buffer);
  std::string_view readFrame();

  Input input_;
  proto::Kind kind_;
  proto::Header header_;
  std::string frame_;
  uint64_t offset_ = 0;
  uint64_t records_ = 0;
  uint64_t chain_ = 0;
  bool started_ = false;
  bool in_stream_ = false;
};

// Calls read(reader) at the start of each stream of each file, whatever its kind. It must read to the end.
template <typename Read>
void forEachStream(const std::vector<std::string>& paths, Read read) {
  for (const std::string& path : paths) {
    RecordReader reader(path, proto::KIND_UNKNOWN);
    do {
      read(reader);
    } while (reader.nextStream());
  }
}

// A file that is read in any order, on this machine or another. The methods are those of Input.
class SeekableBytes {
 public:
  virtual ~SeekableBytes() = default;
  virtual const std::string& name() const = 0;
  virtual uint64_t size() const = 0;
  virtual size_t readAt(uint64_t position, std::span<char> buffer) const = 0;
  virtual void prefetch(Extent extent) const = 0;
};

// One stream of a file, read in any order. Only the records asked for are read and checked. Mapping the file
// would be slower, since scattered page faults cost more than copying, and the pages would pile up in memory.
// A cheap handle, and thread-safe.
class SeekableStream {
 public:
  // The streams of a file, in order. They stay readable even if it is deleted.
  static std::vector<SeekableStream> open(const std::string& path, proto::Kind kind);
  static std::vector<SeekableStream> open(std::shared_ptr<const SeekableBytes> file, proto::Kind kind);

  const std::string& name() const { return file_->name(); }
  const proto::Header& header() const { return header_; }
  uint64_t entry() const { return entry_; }

  // Reads the body record at `offset`, which is advanced to the record after it.
  void read(uint64_t& offset, Message& record) const;

  // Reads consecutive body records into `buffer`, which only grows. Returns them, for takePayload().
  std::string_view readRecords(Extent records, std::string& buffer) const;
  // Checks the first of `records`, removes it from them, and returns its payload.
  std::string_view takePayload(std::string_view& records) const;
  // Has the disk start on what is to be read soon.
  void prefetch(Extent records) const;

  [[noreturn]] void fail(std::string cause) const;

 private:
  std::string_view readFrame(uint64_t offset, std::string& buffer) const;

  std::shared_ptr<const SeekableBytes> file_;
  Extent extent_;
  proto::Header header_;
  uint64_t entry_ = 0;
};

}  // namespace micc
