#include "libmicc/query/compare_files.h"

#include "libmicc/index/index_builder.h"
#include "libmicc/index/index_features.h"
#include "libmicc/query/decode.h"
#include "libmicc/search/searcher.h"

namespace micc {
namespace {

void serveReferences(Worker& worker) {
  const Coder coder(worker.channel());
  worker.serve([&](const WorkerJob& job) {
    const CodedVideo video = codeFile(job.files[0], coder, worker.heartbeat());
    writePieces(video.entry, video.thumbnail_chunks, video.postings, video.sound, {},
                [&](const Message& piece) { worker.channel().send(piece); });
  });
}

Index indexOfFile(const std::string& path, const PipeCopies& pipes, const Vocabulary& vocabulary,
                  const CoderSettings& settings, const WorkLimits& limits) {
  CodedVideo video;
  WorkerPool pool(serveReferences, limits, coderGreeting(vocabulary, settings));
  const std::optional<JobFault> fault = pool.run({{path}}, [&](Channel& reply) {
    video = CodedVideo();
    readPieces([&](Message& piece) { return reply.next(piece); }, video.entry, video.thumbnail_chunks,
               video.postings, video.sound);
  });
  if (fault) throw pipes.shown(fault->error);
  video.entry.path = path;

  const ScratchFile file;
  Output output(file.path());
  IndexBuilder builder(output, {settings.features, vocabulary.identity()});
  builder.add(video);
  builder.finish();
  output.commit();
  return Index::open(file.path()).at(0);
}

}  // namespace

FileComparison compareFiles(const std::string& query, const std::string& reference, const PipeCopies& pipes,
                            const SearchOptions& options, const WorkLimits& limits) {
  const Vocabulary& vocabulary = builtInVocabulary();
  const CoderSettings settings{{}, options.coding(), {Device::kCpu}};
  const DecodedQuery decoded = QueryDecoder(vocabulary, settings, limits).decode(query);
  if (!decoded.query) throw pipes.shown(decoded.error.value());
  const Index index = indexOfFile(reference, pipes, vocabulary, settings, limits);

  FileComparison comparison{decoded.query->entry, index.video(0).entry, {query, reference}};
  const bool can_be_heard = comparison.query.facts.isSoundAlone() || !comparison.query.sound.passages.empty();
  comparison.by_sound =
      options.by == SearchBy::kSound || (options.seeksSoundOf(comparison.query) && can_be_heard);
  comparison.by_picture =
      options.by != SearchBy::kSound && (comparison.query.hasUsablePicture() || !comparison.by_sound);
  for (VideoEntry* entry : {&comparison.query, &comparison.reference}) {
    entry->path = pipes.shown(entry->path);
    if (!entry->facts.damage.empty()) comparison.damage.emplace_back(entry->path, entry->facts.damage);
    if (!entry->sound.damage.empty() && entry->sound.damage != entry->facts.damage)
      comparison.damage.emplace_back(entry->path, entry->sound.damage);
    if (comparison.by_sound && entry->sound.isUsable()) continue;
    if (comparison.by_picture || (options.by != SearchBy::kSound && !entry->facts.isSoundAlone())) {
      reportUnusablePicture(*entry);
    } else {
      report(entry->path + ": " + kNoUsableSound);
    }
  }
  const auto scoreOf = [&](const Evidence& evidence) { return judge(evidence, options).stretch.score; };
  const auto observe = [&](const Candidate&, const Seed&, std::span<const Evidence> attempts) {
    ++comparison.seeds;
    const Evidence& best = bestOf(attempts, options);
    if (!comparison.best || scoreOf(best) > scoreOf(*comparison.best)) comparison.best = best;
  };
  const Quantiser quantiser(vocabulary, settings.device, 0);
  const auto listen = [&](const Hearing& hearing) {
    ++comparison.hearings;
    if (!comparison.heard || weigh(hearing) > weigh(*comparison.heard)) comparison.heard = hearing;
  };
  comparison.matches = Searcher({index}, quantiser, options)
                           .search(
                               *decoded.query, [](VideoId) { return true; }, observe, listen);
  return comparison;
}

}  // namespace micc
