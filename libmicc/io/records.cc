#include "libmicc/io/records.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "libmicc/io/error.h"
#include "libmicc/io/hash.h"

namespace micc {
namespace {

constexpr uint32_t kFormatVersion = 1;

// A frame is a 4-byte payload length, a role, the payload, and an 8-byte checksum of all of those.
enum Role : uint8_t { kHeaderRole = 'H', kBodyRole = 'R', kTrailerRole = 'T' };
constexpr size_t kPrefixBytes = 5;
constexpr size_t kChecksumBytes = 8;
constexpr size_t kTrailerFrameBytes = kPrefixBytes + 4 * 9 + kChecksumBytes;

constexpr const char* kTruncated = "truncated: it ends before its trailer";

template <typename Value>
Value loadValue(const char* bytes) {
  Value value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// The size of the frame that starts with `prefix`.
size_t frameSize(std::string_view prefix, const std::string& name) {
  const size_t length = loadValue<uint32_t>(prefix.data());
  if (length > kMaxRecordBytes) {
    throw FileError(
        name, fmt::format("corrupt: a record claims {} bytes; the limit is {}", length, kMaxRecordBytes));
  }
  return kPrefixBytes + length + kChecksumBytes;
}

uint8_t roleOf(std::string_view frame) { return frame[kPrefixBytes - 1]; }
uint64_t storedChecksum(std::string_view frame) {
  return loadValue<uint64_t>(&frame[frame.size() - kChecksumBytes]);
}
uint64_t actualChecksum(std::string_view frame) {
  return hashBytes(frame.substr(0, frame.size() - kChecksumBytes));
}
uint64_t extendChain(uint64_t chain, std::string_view frame) {
  return hashBytes(frame.substr(frame.size() - kChecksumBytes), chain);
}

std::string_view checkedPayload(std::string_view frame, Role role, const std::string& name) {
  if (storedChecksum(frame) != actualChecksum(frame)) throw FileError(name, "corrupt: a checksum is wrong");
  if (roleOf(frame) != role) throw FileError(name, "corrupt: a record is out of place");
  return frame.substr(kPrefixBytes, frame.size() - kPrefixBytes - kChecksumBytes);
}

void parsePayload(std::string_view payload, Message& message, const std::string& name) {
  if (!message.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
    throw FileError(name, "corrupt: a record cannot be parsed");
  }
}

void checkMagic(std::string_view start, const std::string& name) {
  if (start.empty()) throw FileError(name, "empty, not a MICC file");
  if (start.starts_with(kMagic)) return;
  throw FileError(name, kMagic.starts_with(start) ? kTruncated : "not a MICC file");
}

void checkKind(const proto::Header& header, proto::Kind wanted, const std::string& name) {
  if (wanted == proto::KIND_UNKNOWN || header.kind() == wanted) return;
  throw FileError(name, fmt::format("wrong kind of file: expected {}, found {}", kindName(wanted),
                                    kindName(header.kind())));
}

proto::Header parseHeader(std::string_view frame, proto::Kind wanted, const std::string& name) {
  proto::Header header;
  parsePayload(checkedPayload(frame, kHeaderRole, name), header, name);
  checkKind(header, wanted, name);
  if (header.version() != kFormatVersion) {
    throw FileError(name, fmt::format("format version {} needs a newer MICC; this one reads version {}",
                                      header.version(), kFormatVersion));
  }
  return header;
}

class LocalBytes : public SeekableBytes {
 public:
  explicit LocalBytes(const std::string& path) : input_(Input::seekable(path)) {}

  const std::string& name() const override { return input_.name(); }
  uint64_t size() const override { return input_.size(); }
  size_t readAt(uint64_t position, std::span<char> buffer) const override {
    return input_.readAt(position, buffer);
  }
  void prefetch(Extent extent) const override { input_.prefetch(extent); }

 private:
  Input input_;
};

}  // namespace

std::string_view kindName(proto::Kind kind) {
  // In the order of stream.proto.
  constexpr std::array kNames = {"unknown",   "keyframes", "features", "vocabulary", "sums",
                                 "embedding", "index",     "cluster",  "export",     "fingerprints"};
  static_assert(kNames.size() == proto::Kind_ARRAYSIZE);
  return kNames[proto::Kind_IsValid(kind) ? kind : proto::KIND_UNKNOWN];
}

RecordWriter::RecordWriter(Output& output, proto::Kind kind, const Message& settings, uint64_t vocabulary)
    : output_(output), offset_(kMagic.size()) {
  if (output.isTerminal())
    throw UsageError("will not write binary data to a terminal; use -o FILE or a pipe");
  proto::Header header;
  header.set_kind(kind);
  header.set_version(kFormatVersion);
  header.set_settings(settings.SerializeAsString());
  header.set_vocabulary(vocabulary);
  output_.write(kMagic);
  writeFrame(kHeaderRole, header);
}

uint64_t RecordWriter::write(const Message& record) {
  const uint64_t offset = offset_;
  writeFrame(kBodyRole, record);
  ++records_;
  return offset;
}

void RecordWriter::finish(uint64_t entry) {
  proto::Trailer trailer;
  trailer.set_records(records_);
  trailer.set_chain(chain_);
  trailer.set_offset(offset_);
  trailer.set_entry(entry);
  writeFrame(kTrailerRole, trailer);
}

void RecordWriter::writeFrame(uint8_t role, const Message& message) {
  const size_t length = message.ByteSizeLong();
  if (length > kMaxRecordBytes) {
    throw FileError(output_.name(),
                    fmt::format("a record of {} bytes is over the limit of {}", length, kMaxRecordBytes));
  }
  frame_.resize(kPrefixBytes + length + kChecksumBytes);
  std::memcpy(frame_.data(), &length, sizeof(uint32_t));
  frame_[kPrefixBytes - 1] = static_cast<char>(role);
  message.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(&frame_[kPrefixBytes]));
  const uint64_t checksum = actualChecksum(frame_);
  std::memcpy(&frame_[kPrefixBytes + length], &checksum, sizeof checksum);
  output_.write(frame_);
  offset_ += frame_.size();
  chain_ = extendChain(chain_, frame_);
}

RecordReader::RecordReader(Input input, proto::Kind kind) : input_(std::move(input)), kind_(kind) {
  nextStream();
}

bool RecordReader::nextStream() {
  if (in_stream_) throw std::logic_error("nextStream() before the end of a stream");
  std::array<char, kMagic.size()> magic{};
  const size_t got = input_.read(magic);
  if (got == 0 && started_) return false;
  checkMagic({magic.data(), got}, name());
  const std::string_view frame = readFrame();
  header_ = parseHeader(frame, kind_, name());
  offset_ = kMagic.size() + frame.size();
  records_ = 0;
  chain_ = extendChain(0, frame);
  started_ = in_stream_ = true;
  return true;
}

bool RecordReader::next(Message& record) {
  if (!in_stream_) return false;
  const std::string_view frame = readFrame();
  if (roleOf(frame) == kTrailerRole) {
    proto::Trailer trailer;
    parsePayload(checkedPayload(frame, kTrailerRole, name()), trailer, name());
    if (trailer.records() != records_ || trailer.chain() != chain_ || trailer.offset() != offset_) {
      fail("corrupt: records are missing, repeated or out of order");
    }
    in_stream_ = false;
    return false;
  }
  parsePayload(checkedPayload(frame, kBodyRole, name()), record, name());
  countRecord(frame.size(), frame);
  return true;
}

std::optional<Extent> RecordReader::passOver(int field) {
  constexpr int kWireTypeBits = 3;
  const std::optional<uint64_t> position = in_stream_ ? input_.position() : std::nullopt;
  std::string start(kPrefixBytes + 1, '\0');
  if (!position || input_.readAt(*position, start) < start.size() || roleOf(start) != kBodyRole ||
      start.back() >> kWireTypeBits != field) {
    return std::nullopt;
  }
  const Extent extent{*position, frameSize(start, name())};
  std::string checksum(kChecksumBytes, '\0');
  if (input_.readAt(*position + extent.size - kChecksumBytes, checksum) < kChecksumBytes) fail(kTruncated);
  input_.skipTo(*position + extent.size);
  countRecord(extent.size, checksum);
  return extent;
}

void RecordReader::readAt(Extent extent, Message& record) const {
  const auto frame = std::make_unique_for_overwrite<char[]>(extent.size);
  if (input_.readAt(extent.position, {frame.get(), extent.size}) < extent.size) fail(kTruncated);
  parsePayload(checkedPayload({frame.get(), extent.size}, kBodyRole, name()), record, name());
}

void RecordReader::countRecord(size_t size, std::string_view frame_end) {
  offset_ += size;
  ++records_;
  chain_ = extendChain(chain_, frame_end);
}

void RecordReader::readExactly(std::span<char> buffer) {
  if (input_.read(buffer) != buffer.size()) fail(kTruncated);
}

std::string_view RecordReader::readFrame() {
  frame_.resize(std::max(frame_.size(), kPrefixBytes));
  readExactly({frame_.data(), kPrefixBytes});
  const size_t size = frameSize(frame_, name());
  // The buffer grows only as bytes arrive, so a damaged length cannot claim much memory.
  constexpr size_t kFirstStep = size_t{1} << 16;
  for (size_t filled = kPrefixBytes; filled < size;) {
    if (filled == frame_.size()) frame_.resize(std::min(size, std::max(kFirstStep, 2 * filled)));
    const size_t end = std::min(size, frame_.size());
    readExactly({&frame_[filled], end - filled});
    filled = end;
  }
  return {frame_.data(), size};
}

void RecordReader::requireKind(proto::Kind kind) const { checkKind(header_, kind, name()); }

void RecordReader::fail(std::string cause) const { throw FileError(name(), std::move(cause)); }

std::vector<SeekableStream> SeekableStream::open(const std::string& path, proto::Kind kind) {
  return open(std::make_shared<const LocalBytes>(path), kind);
}

std::vector<SeekableStream> SeekableStream::open(std::shared_ptr<const SeekableBytes> file,
                                                 proto::Kind kind) {
  SeekableStream whole;
  whole.file_ = std::move(file);
  whole.extent_ = {0, whole.file_->size()};
  const std::string& name = whole.name();
  std::string buffer;
  const auto start = [&](const SeekableStream& stream) {
    return stream.readRecords({0, std::min(kMagic.size(), stream.extent_.size)}, buffer);
  };
  // The first header says more about a wrong file than its end does.
  checkMagic(start(whole), name);
  parseHeader(whole.readFrame(kMagic.size(), buffer), kind, name);

  std::vector<SeekableStream> streams;
  for (uint64_t end = whole.extent_.size; end > 0; end = streams.back().extent_.position) {
    if (end < kTrailerFrameBytes) whole.fail(kTruncated);
    end -= kTrailerFrameBytes;
    const std::string_view frame = whole.readRecords({end, kTrailerFrameBytes}, buffer);
    if (roleOf(frame) != kTrailerRole) whole.fail(kTruncated);
    proto::Trailer trailer;
    parsePayload(checkedPayload(frame, kTrailerRole, name), trailer, name);
    if (trailer.offset() > end) whole.fail("corrupt: shorter than its trailer says");

    SeekableStream& stream = streams.emplace_back(whole);
    stream.extent_ = {end - trailer.offset(), trailer.offset()};
    stream.entry_ = trailer.entry();
    if (start(stream) != kMagic) whole.fail("corrupt: its length is not as its trailer says");
    stream.header_ = parseHeader(stream.readFrame(kMagic.size(), buffer), kind, name);
  }
  std::reverse(streams.begin(), streams.end());
  return streams;
}

std::string_view SeekableStream::readRecords(Extent records, std::string& buffer) const {
  if (records.position > extent_.size || records.size > extent_.size - records.position) fail(kTruncated);
  if (buffer.size() < records.size) buffer.resize(records.size);
  if (file_->readAt(extent_.position + records.position, {buffer.data(), records.size}) < records.size)
    fail(kTruncated);
  return {buffer.data(), records.size};
}

std::string_view SeekableStream::readFrame(uint64_t offset, std::string& buffer) const {
  return readRecords({offset, frameSize(readRecords({offset, kPrefixBytes}, buffer), name())}, buffer);
}

std::string_view SeekableStream::takePayload(std::string_view& records) const {
  if (records.size() < kPrefixBytes || frameSize(records, name()) > records.size())
    fail("corrupt: a record is longer than its place");
  const std::string_view frame = records.substr(0, frameSize(records, name()));
  records.remove_prefix(frame.size());
  return checkedPayload(frame, kBodyRole, name());
}

void SeekableStream::read(uint64_t& offset, Message& record) const {
  std::string buffer;
  std::string_view frame = readFrame(offset, buffer);
  offset += frame.size();
  parsePayload(takePayload(frame), record, name());
}

void SeekableStream::prefetch(Extent records) const {
  file_->prefetch({extent_.position + records.position, records.size});
}

void SeekableStream::fail(std::string cause) const { throw FileError(name(), std::move(cause)); }

}  // namespace micc
