#include "libmicc/dups/proof_keeper.h"

#include <cerrno>
#include <utility>

#include "libmicc/dups/nodes.h"
#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"
#include "libmicc/library/digest.h"

namespace micc {
namespace {

std::optional<FileError> changeOf(const LibraryFile& file) {
  if (stampOf(file.path) == file.stamp) return std::nullopt;
  return FileError(file.path, "changed while it was read", EAGAIN);
}

std::optional<FileError> faultInBytes(const LibraryFile& file, const ContentHash& indexed) {
  try {
    const bool same = DigestReader(file.path).hash() == indexed;
    if (same || changeOf(file)) return changeOf(file);
    return FileError(file.path,
                     "its bytes are not those that were indexed; touch it to have it indexed again");
  } catch (const FileError& error) {
    return error;
  }
}

}  // namespace

proto::ProofRecord ProofKeeper::stored(ContentId own, ContentId kept) const {
  proto::ProofRecord record;
  if (!record.ParseFromString(catalogue_.proof(own, kept, kProofVersion).value_or(""))) record.Clear();
  return record;
}

std::optional<Comparison> ProofKeeper::answer(const FilePair& pair, ProofDepth depth) {
  const LibraryFile& own = pair.own.placed.file;
  const LibraryFile& kept = pair.kept.placed.file;
  std::optional<Comparison> known;
  if (pair.pairing) {
    const proto::ProofRecord record = stored(own.content, kept.content);
    if (depth == ProofDepth::kSample && record.has_sample()) return fromProto(record.sample());
    if (depth == ProofDepth::kWhole && record.has_whole()) known = fromProto(record.whole());
    if (known && !known->losesNothing()) return known;
  } else {
    known = {.frames = FrameMatch::kEqual};
  }
  if (faulty_.contains(own.path) || faulty_.contains(kept.path)) return Comparison();
  if (depth == ProofDepth::kWhole) {
    const bool own_verified = isVerified(own);
    if (isVerified(kept) && own_verified && known) return known;
  }
  if (!known) open_.try_emplace({kept.path, depth, own.path}, pair, depth);
  return std::nullopt;
}

// Indexing trusts a file whose size, time and sample are as before. A deletion needs more.
bool ProofKeeper::isVerified(const LibraryFile& file) {
  if (catalogue_.isProven(file)) return true;
  unverified_.try_emplace(file.path, file);
  return false;
}

bool ProofKeeper::work(const Workplace& place) {
  if (unverified_.empty() && open_.empty()) return false;
  verifyFiles();
  std::vector<ProofQuestion> questions;
  for (auto& [key, question] : std::exchange(open_, {})) {
    if (!faulty_.contains(question.own.path) && !faulty_.contains(question.kept.path))
      questions.push_back(std::move(question));
  }
  const ProofPlan plan =
      planProofs(questions, place.limits.memory, place.nodes ? kCoresPerProofTask : threadCount());
  Progress progress("pairs checked", static_cast<double>(questions.size()));
  (place.nodes ? proveOnNodes : proveInWorkers)(
      plan, place.limits, [&](size_t number, const ProofOutcome& outcome) {
        record(plan.questions[number], outcome);
        progress.advance(static_cast<double>(plan.questions[number].size()));
      });
  writer_.commit();
  return true;
}

void ProofKeeper::verifyFiles() {
  std::vector<LibraryFile> files;
  for (auto& [path, file] : std::exchange(unverified_, {})) files.push_back(std::move(file));
  Progress progress("files read", static_cast<double>(files.size()));
  pipelineOver(
      files,
      [&](const LibraryFile& file) {
        return std::pair(
            &file, faultInBytes(file, catalogue_.content(file.content).value_or(ContentRow()).digest.hash));
      },
      [&](const std::pair<const LibraryFile*, std::optional<FileError>>& result) {
        result.second ? complain(*result.second) : catalogue_.setProven(*result.first);
        writer_.commitIfDue();
        progress.advance();
      });
}

// The copies that a fault was not about are asked for again in the next round.
void ProofKeeper::record(const std::vector<ProofQuestion>& questions, ProofOutcome outcome) {
  for (const ProofQuestion& question : questions) {
    for (const LibraryFile* file : {&question.own, &question.kept}) {
      if (std::optional<FileError> change = changeOf(*file)) outcome = {.fault = std::move(change)};
    }
  }
  if (outcome.fault) complain(*outcome.fault);
  if (outcome.fault && outcome.blame == ProofOutcome::Blame::kPassing) return;
  for (size_t i = 0; i < questions.size(); ++i) {
    const ProofQuestion& question = questions[i];
    if (!outcome.fault || outcome.fault->path() == question.own.path ||
        outcome.fault->path() == question.kept.path)
      store(question, outcome, static_cast<int>(i));
  }
  writer_.commitIfDue();
}

void ProofKeeper::store(const ProofQuestion& question, const ProofOutcome& outcome, int number) {
  proto::ProofRecord record = stored(question.own.content, question.kept.content);
  if (!outcome.fault) {
    *(question.depth == ProofDepth::kSample ? record.mutable_sample() : record.mutable_whole()) =
        outcome.answer.comparisons(number);
  } else if (outcome.blame == ProofOutcome::Blame::kDecoder && !record.interrupted()) {
    record.set_interrupted(true);
  } else {
    *record.mutable_sample() = *record.mutable_whole() = toProto(Comparison());
  }
  catalogue_.setProof(question.own.content, question.kept.content, kProofVersion, record.SerializeAsString());
}

void ProofKeeper::complain(const FileError& error) {
  if (faulty_.insert(error.path()).second) report(error.what());
}

}  // namespace micc
