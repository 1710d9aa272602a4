#include "libmicc/query/node_queries.h"

#include <filesystem>
#include <variant>

#include "libmicc/io/parallel.h"
#include "libmicc/query/task_messages.h"
#include "libmicc/search/query_file.h"
#include "libmicc/video/video_proto.h"

namespace micc {
namespace {

// A piece for each thumbnail and each keyframe, and then the end.
void writeQuery(const Query& query, RecordWriter& writer) {
  proto::QueryPiece piece;
  for (size_t number = 0; number < query.entry.thumbnail_times.size(); ++number, piece.Clear()) {
    *piece.add_thumbnails() = toProto(query.thumbnails(static_cast<int>(number)));
    writer.write(piece);
  }
  for (size_t keyframe = 0; keyframe < query.postings.keyframes(); ++keyframe, piece.Clear()) {
    piece.mutable_postings()->assign(asBytes(query.postings.read(keyframe, keyframe + 1)));
    writer.write(piece);
  }
  proto::QueryPiece::End& end = *piece.mutable_end();
  const VideoEntry& entry = query.entry;
  *end.mutable_facts() = toProto(entry.facts);
  end.mutable_keyframe_times()->Assign(entry.keyframe_times.begin(), entry.keyframe_times.end());
  end.mutable_thumbnail_times()->Assign(entry.thumbnail_times.begin(), entry.thumbnail_times.end());
  for (const bool blank : entry.blank) end.add_blank(blank);
  end.set_words_per_feature(query.words_per_feature);
  writer.write(piece);
}

proto::QueryPiece endOf(const FileError& error) {
  proto::QueryPiece piece;
  piece.mutable_end()->set_cause(error.cause());
  piece.mutable_end()->set_not_video(dynamic_cast<const NotVideoError*>(&error) != nullptr);
  return piece;
}

}  // namespace

NodeQueries::NodeQueries(Cluster& cluster, std::vector<std::string> paths, const References& references,
                         const SearchOptions& options, Device device)
    : paths_(std::move(paths)) {
  if (paths_.empty()) return;
  proto::TaskSettings settings = searchSettings(options);
  *settings.mutable_features() = toProto(references.settings);
  settings.set_device(static_cast<int>(device));
  const std::string vocabulary = cluster.work().newPath();
  writeWorkFile(vocabulary, [&](Output& output) { writeVocabulary(references.vocabulary, output); });
  runJob(cluster,
         {.command = R"(exec micc-task query -c "$MICC_STATIC_1" --settings "$MICC_STATIC_2" -- "$@")",
          .inputs = paths_,
          .passing_files = {vocabulary, writeTaskSettings(cluster.work(), settings)}},
         [&](const TaskOutput& task) { outputs_[task.begin] = unpackReply(cluster, task.reply); });
}

Query NodeQueries::next() {
  if (const auto output = outputs_.find(next_); output != outputs_.end()) {
    reader_.emplace(output->second, proto::KIND_CLUSTER);
    std::filesystem::remove(output->second);
  }
  const std::string& path = paths_.at(next_++);
  Query query;
  PictureSpool thumbnails;
  proto::QueryPiece piece;
  while (!piece.has_end()) {
    if (!reader_ || !reader_->next(piece)) throw std::runtime_error("a node has left out the query " + path);
    for (const proto::Image& image : piece.thumbnails()) thumbnails.add(fromProto(image).value_or(Image()));
    std::vector<Posting> postings;
    appendValues(piece.postings(), postings);
    if (!postings.empty()) query.postings.append(postings);
  }
  query.thumbnails = thumbnails.finish();
  const proto::QueryPiece::End& end = piece.end();
  if (end.not_video()) throw NotVideoError(path, end.cause());
  if (!end.cause().empty()) throw FileError(path, end.cause());
  query.entry.path = path;
  query.entry.facts = fromProto(end.facts());
  query.entry.keyframe_times.assign(end.keyframe_times().begin(), end.keyframe_times().end());
  query.entry.thumbnail_times.assign(end.thumbnail_times().begin(), end.thumbnail_times().end());
  query.entry.blank.assign(end.blank().begin(), end.blank().end());
  query.words_per_feature = end.words_per_feature();
  return query;
}

void runQueryTask(const std::string& settings, const std::string& vocabulary,
                  const std::vector<std::string>& paths, Output& output) {
  const TaskSettings task = readTaskSettings(settings);
  const Vocabulary words = readVocabulary(vocabulary);
  const Quantiser quantiser(words, {static_cast<Device>(task.message.device())}, 0);
  RecordWriter writer(output, proto::KIND_CLUSTER, task.message);
  using Outcome = std::variant<Query, proto::QueryPiece>;
  pipelineOver(
      paths,
      [&](const std::string& path) -> Outcome {
        try {
          return decodeQuery(path, task.features, quantiser, searchOptions(task.message).coding());
        } catch (const FileError& error) {
          return endOf(error);
        }
      },
      [&](const Outcome& outcome) {
        if (const Query* query = std::get_if<Query>(&outcome)) return writeQuery(*query, writer);
        writer.write(std::get<proto::QueryPiece>(outcome));
      });
  writer.finish();
}

}  // namespace micc
