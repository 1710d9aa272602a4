#include "libmicc/live/stream_decoder.h"

#include <algorithm>
#include <utility>

#include "libmicc/query/decode.h"
#include "libmicc/query/query_frames.h"
#include "libmicc/video/live_frames.h"
#include "proto/live.pb.h"

namespace micc {
namespace {

// Asks the tool for each lot of bytes.
class HandedBytes : public ByteSource {
 public:
  HandedBytes(std::string name, Channel& channel) : name_(std::move(name)), channel_(channel) {}

  const std::string& name() const override { return name_; }
  std::optional<int64_t> size() const override { return std::nullopt; }

  size_t readAt(int64_t position, std::span<char> buffer) override {
    if (position < first_) throw FileError(name_, "cannot be read from start to end, as a stream must be");
    while (!ended_ && position >= first_ + std::ssize(held_)) fetch();
    const size_t skipped = std::min<size_t>(position - first_, held_.size());
    return held_.copy(buffer.data(), buffer.size(), skipped);
  }

 private:
  // The demuxer goes back over what it has read to recognise a format, which is a megabyte at most.
  static constexpr size_t kKeptBytes = 2 << 20;

  void fetch() {
    proto::LiveNote request;
    request.set_wants_bytes(true);
    channel_.send(request);
    channel_.flush();
    if (held_.size() > 2 * kKeptBytes) {
      first_ += static_cast<int64_t>(held_.size() - kKeptBytes);
      held_.erase(0, held_.size() - kKeptBytes);
    }
    const std::string_view bytes = channel_.nextBytes();
    held_ += bytes;
    ended_ = bytes.empty();
  }

  std::string name_;
  Channel& channel_;
  std::string held_;
  int64_t first_ = 0;  // where those begin
  bool ended_ = false;
};

void serveStream(Worker& worker) {
  Channel& channel = worker.channel();
  const Coder coder(channel);
  const FeatureSettings& settings = coder.settings.features;
  worker.serve([&](const WorkerJob& job) {
    QueryBuilder builder(coder.quantiser, kThumbnailInterval, coder.settings.coding);
    const auto send = [&](const LiveFrames& live) {
      proto::LiveNote note;
      note.set_has_pictures(!live.frames.empty());
      note.set_end(live.end);
      note.set_doubtful(live.doubtful);
      if (live.damage) note.set_damage(*live.damage);
      channel.send(note);
      if (live.frames.empty()) return;
      for (const Keyframe& frame : live.frames)
        builder.add(describeQueryFrame(frame, queryFeatures(settings)));
      writeQuery({builder.finish("", {})}, [&](const Message& piece) { channel.send(piece); });
    };
    readLiveFrames(std::make_shared<HandedBytes>(job.files[0], channel), queryKeyframes(settings),
                   queryThinning(settings), worker.heartbeat(), send);
  });
}

}  // namespace

StreamDecoder::StreamDecoder(std::string name, const Vocabulary& vocabulary, const CoderSettings& settings,
                             const WorkLimits& limits)
    : name_(std::move(name)), pool_(serveStream, limits, coderGreeting(vocabulary, settings)) {}

std::optional<FileError> StreamDecoder::decodePiece(Feed& feed, const std::function<void(StreamPart)>& take) {
  const std::optional<JobFault> fault = pool_.run({{name_}}, [&](Channel& reply) {
    const double start = end_;
    std::optional<double> damage;
    for (proto::LiveNote note; reply.next(note);) {
      if (note.wants_bytes()) {
        reply.sendBytes(feed.read());
        reply.flush();
        continue;
      }
      end_ = std::max(end_, start + note.end());
      if (note.has_damage() && !damage) damage = start + note.damage();
      if (!note.has_pictures()) continue;
      std::optional<DecodedQuery> decoded = readQuery("", [&](Message& piece) { return reply.next(piece); });
      if (!decoded || !decoded->query) return;
      Query& query = *decoded->query;
      for (std::vector<double>* times : {&query.entry.keyframe_times, &query.entry.thumbnail_times}) {
        for (double& time : *times) time += start;
      }
      take({std::move(query), note.doubtful(), std::exchange(damage, {})});
    }
  });
  return fault ? std::optional(fault->error) : std::nullopt;
}

}  // namespace micc
