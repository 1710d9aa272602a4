#include "libmicc/cluster/messages.h"

#include <cstdlib>
#include <functional>

#include "libmicc/io/error.h"

namespace micc {
namespace {

TaskEnding readPieces(const std::string& path, const std::function<void(const std::string&)>& take) {
  RecordReader reader(path, proto::KIND_CLUSTER);
  proto::Piece piece;
  std::optional<TaskEnding> ending;
  while (reader.next(piece)) {
    if (piece.has_data()) take(piece.data());
    if (piece.has_result()) ending = {piece.result().status(), piece.result().messages()};
  }
  if (!ending) reader.fail("corrupt: it has no result");
  return *ending;
}

}  // namespace

void PieceWriter::file(const proto::TaskFile& file) {
  *piece_.mutable_file() = file;
  records_.write(piece_);
}

void PieceWriter::data(std::string_view bytes) {
  piece_.mutable_data()->assign(bytes);
  records_.write(piece_);
}

void PieceWriter::copy(Input& input) {
  // Stays in the second-level cache between being read, hashed and written.
  constexpr size_t kPieceBytes = size_t{1} << 18;
  std::string buffer(kPieceBytes, '\0');
  while (const size_t size = input.read(buffer)) data({buffer.data(), size});
}

void PieceWriter::result(const TaskEnding& ending) {
  piece_.mutable_result()->set_status(ending.status);
  piece_.mutable_result()->set_messages(ending.messages);
  records_.write(piece_);
}

bool isBeatDue(std::chrono::steady_clock::time_point& beaten) {
  static const char* const chosen = std::getenv(kBeatVariable);
  const auto now = std::chrono::steady_clock::now();
  if (std::chrono::duration<double>(now - beaten).count() < (chosen ? std::atof(chosen) : kBeatSeconds))
    return false;
  beaten = now;
  return true;
}

void PieceWriter::beat() {
  if (!isBeatDue(beaten_)) return;
  records_.write(proto::Piece());
  output_.flush();
}

TaskEnding readReply(const std::string& path, Output* output) {
  return readPieces(path, [&](const std::string& bytes) {
    if (output) output->write(bytes);
  });
}

std::optional<TaskEnding> checkReply(const std::string& path) {
  try {
    return readReply(path);
  } catch (const FileError&) {
    return std::nullopt;
  }
}

std::string replyText(const std::string& path) {
  std::string text;
  readPieces(path, [&](const std::string& bytes) { text += bytes; });
  return text;
}

}  // namespace micc
