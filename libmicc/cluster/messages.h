// Writing the record streams of cluster.proto.
#pragma once

#include <chrono>
#include <string_view>

#include "libmicc/cluster/reply.h"
#include "libmicc/io/records.h"
#include "proto/cluster.pb.h"

namespace micc {

inline proto::Request requestTo(proto::Request::Verb verb) {
  proto::Request request;
  request.set_verb(verb);
  return request;
}

class PieceWriter {
 public:
  // A reply has an empty request.
  explicit PieceWriter(Output& output, const proto::Request& request = {})
      : output_(output), records_(output, proto::KIND_CLUSTER, request) {}

  void file(const proto::TaskFile& file);
  void data(std::string_view bytes);
  // All that is left of `input`, as data.
  void copy(Input& input);
  void result(const TaskEnding& ending);

  // Shows the reader that work goes on. Cheap enough to call at any rate.
  void beat();

  // The caller then commits the output.
  void finish() { records_.finish(); }

 private:
  Output& output_;
  RecordWriter records_;
  proto::Piece piece_;
  std::chrono::steady_clock::time_point beaten_ = std::chrono::steady_clock::now();
};

// Seconds between a node's looks at its tasks and its driver.
constexpr double kBeatSeconds = 0.25;
// It sends a sign of life at one of those, once as many seconds have passed as this variable says.
constexpr const char* kBeatVariable = "MICC_BEAT";
bool isBeatDue(std::chrono::steady_clock::time_point& beaten);

}  // namespace micc
