#include "libmicc/sound/fingerprint_files.h"

#include <stdexcept>

#include "libmicc/io/progress.h"
#include "libmicc/sound/fingerprinter.h"
#include "libmicc/video/pipe_copies.h"
#include "libmicc/video/video_proto.h"

namespace micc {
namespace {

void serveFingerprints(Worker& worker) {
  worker.serve([&](const WorkerJob& job) {
    Fingerprinter fingerprinter(Fingerprinter::Use::kStored);
    FingerprintedFile file{job.files[0],
                           readSound(job.files[0], fingerprinter.listener(), worker.heartbeat())};
    file.sound = fingerprinter.finish(file.facts);
    writeFingerprint(file, [&](const Message& record) { worker.channel().send(record); });
  });
}

}  // namespace

FingerprintWorkers::FingerprintWorkers(const WorkLimits& limits) : WorkerPool(serveFingerprints, limits) {}

std::optional<JobFault> FingerprintWorkers::fingerprint(FingerprintedFile& file) {
  return run({{file.path}}, [&](Channel& reply) {
    file.sound = {};
    for (proto::FingerprintRecord record; reply.next(record);) {
      if (record.has_chunk()) file.sound.records.chunks.append(record.chunk());
      if (!record.has_end()) continue;
      file.facts = fromProto(record.end().facts());
      file.sound.outline = fromProto(record.end().outline()).value();
    }
  });
}

size_t extractFingerprints(const std::vector<std::string>& paths, const WalkOptions& walk_options,
                           const WorkLimits& limits, const KeyframeOutput& output) {
  Output stream(output.path);
  RecordWriter writer(stream, proto::KIND_FINGERPRINTS, proto::FingerprintSettings());
  PipeCopies pipes(output.pipe_name);
  const Walk walk = findVideos(pipes.copyAll(paths), walk_options);
  size_t faults = 0;
  const auto complain = [&](const FileError& problem) {
    report(pipes.shown(problem).what());
    ++faults;
  };
  for (const FileError& problem : walk.problems) complain(problem);

  struct Result {
    FingerprintedFile file;
    bool named;
    std::optional<JobFault> fault = {};
  };
  size_t written = 0;
  FingerprintWorkers workers(limits);
  Progress progress("files", static_cast<double>(walk.files.size()));
  workers.pipelineOver(
      walk.files,
      [&](const FoundFile& found) {
        Result result{{found.path}, found.named};
        result.fault = workers.fingerprint(result.file);
        return result;
      },
      [&](Result result) {
        auto [file, named, fault] = std::move(result);
        progress.advance();
        if (fault && (named || fault->blame != JobFault::Blame::kNotVideo)) complain(fault->error);
        if (fault) return;
        const std::string& damage = file.facts.damage.empty() ? file.sound.outline.damage : file.facts.damage;
        if (!damage.empty()) complain({file.path, damage});
        file.path = output.name_of(pipes.shown(file.path));
        writeFingerprint(file, [&](const Message& record) { writer.write(record); });
        ++written;
      });
  if (written == 0 && !paths.empty() && !output.may_be_empty)
    throw std::runtime_error(faults > 0 ? "no file could be read" : "no video or sound was found");
  writer.finish();
  stream.commit();
  return faults;
}

}  // namespace micc
