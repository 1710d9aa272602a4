// What the workers that turn files into postings have in common, for a library and for queries.
#pragma once

#include <functional>
#include <optional>

#include "libmicc/index/video_coder.h"
#include "libmicc/video/worker_pool.h"
#include "proto/worker.pb.h"

namespace micc {

struct CoderSettings {
  FeatureSettings features;
  CodingOptions coding = {};
  DeviceOptions device = {};
  uint64_t expected_descriptors = 0;  // for one worker; 0 if unknown
  bool pictures = true;               // a query that is searched by sound needs none
};

// The greeting for a WorkerPool. The vocabulary must outlive the pool.
WorkerPool::Talk coderGreeting(const Vocabulary& vocabulary, const CoderSettings& settings);

// What a worker makes of that greeting.
struct Coder {
  explicit Coder(Channel& greeting);

  CoderSettings settings;
  Quantiser quantiser;
};

// Gives what micc-ifi would store of the file's features and, if the settings have sound, of its fingerprint.
// `deaf` leaves the sound for later.
CodedVideo codeFile(const std::string& path, const Coder& setup, const Heartbeat& heartbeat,
                    bool deaf = false);

// The same from sparse keyframes, and without sound. Nullopt for a file that is better coded in full: one
// that is damaged or no video, or whose entries are blank or too few.
std::optional<CodedVideo> sketchFile(const std::string& path, const Coder& setup, const Heartbeat& heartbeat);

// These two pass a video from one process to another, in small messages. The entry's path is left out, and
// the caller may add to the last message.
using PieceSink = std::function<void(const proto::VideoPiece&)>;
using PieceSource = std::function<bool(proto::VideoPiece&)>;
void writePieces(const VideoEntry& entry, const Spool& thumbnails, const KeyframePostings& postings,
                 const SoundRecords& sound, proto::VideoPiece::End end, const PieceSink& write);
// nullopt if the pieces stop short.
std::optional<proto::VideoPiece::End> readPieces(const PieceSource& read, VideoEntry& entry,
                                                 Spool& thumbnails, KeyframePostings& postings,
                                                 SoundRecords& sound);

}  // namespace micc
