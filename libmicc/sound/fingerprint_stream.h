// Fingerprints as messages and as a record stream.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "libmicc/io/records.h"
#include "libmicc/sound/fingerprint.h"
#include "libmicc/video/video.h"
#include "proto/sound.pb.h"

namespace micc {

proto::SoundOutline toProto(const SoundOutline& outline);
// nullopt if the message is impossible.
std::optional<SoundOutline> fromProto(const proto::SoundOutline& message);

struct FingerprintedFile {
  std::string path;
  VideoFacts facts = {};
  Fingerprint sound = {};
};

// Writes a file's records by calling write(record).
void writeFingerprint(const FingerprintedFile& file, const std::function<void(const Message&)>& write);

// The next file of the stream that `records` is in, or nullopt at the end of that stream.
std::optional<FingerprintedFile> readFingerprint(RecordReader& records);

}  // namespace micc
