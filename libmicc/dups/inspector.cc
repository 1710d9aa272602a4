#include "libmicc/dups/inspector.h"

#include <algorithm>
#include <cerrno>

#include "libmicc/io/parallel.h"
#include "libmicc/io/progress.h"

namespace micc {
namespace {

// Frames that wait to be compared, and packets that wait to be decoded.
constexpr int64_t kBytesPerCheck = 150 << 20;
// A decoder's reference frames, and one more for each of its threads.
constexpr int64_t kDecoderBytesPerPixel = 40;

void requireAsStamped(const LibraryFile& file) {
  if (stampOf(file.path) != file.stamp) throw FileError(file.path, "changed while it was read", EAGAIN);
}

template <typename Action>
std::optional<FileError> faultOf(Action action) {
  try {
    action();
    return std::nullopt;
  } catch (const FileError& error) {
    return error;
  }
}

std::optional<Loss> storedLoss(const Catalogue& catalogue, ContentId own, ContentId kept) {
  std::vector<double> values;
  appendValues(catalogue.proof(own, kept, kCloseCheckVersion).value_or(""), values);
  if (values.size() != 2) return std::nullopt;
  return Loss{static_cast<LossKind>(values[0]), values[1]};
}

}  // namespace

bool isOtherFootage(const Catalogue& catalogue, ContentId first, ContentId second) {
  return storedLoss(catalogue, first, second).value_or(Loss()).kind == LossKind::kOtherFootage ||
         storedLoss(catalogue, second, first).value_or(Loss()).kind == LossKind::kOtherFootage;
}

std::optional<Loss> DeletionInspector::judge(const Deletion& deletion) {
  const LibraryFile& own = deletion.file.file;
  const LibraryFile& kept = deletion.kept.first().file;
  const ContentPair contents = {own.content, kept.content};
  std::optional<Loss> known = deletion.pairing ? storedLoss(catalogue_, own.content, kept.content) : Loss();
  if (known && known->kind == LossKind::kInterrupted) known.reset();
  if (known && *known) return known;

  const std::optional<bool> own_intact = isIntact(own);
  const std::optional<bool> kept_intact = isIntact(kept);
  if (!own_intact || !kept_intact) return std::nullopt;
  if (!*own_intact || !*kept_intact || (!known && tried_pairs_.contains(contents)))
    return Loss{LossKind::kUnreadable};
  if (known) return known;

  const auto sizeOf = [](const Holding& holding) { return Size{holding.facts.width, holding.facts.height}; };
  const CheckedPair pair{own.path, kept.path, sizeOf(deletion.holding), sizeOf(deletion.kept),
                         deletion.pairing->longest()};
  unchecked_.try_emplace(contents, PendingCheck{pair, own, kept});
  return std::nullopt;
}

// Indexing trusts a file whose size, time and sample are as before. A deletion needs more.
std::optional<bool> DeletionInspector::isIntact(const LibraryFile& file) {
  if (catalogue_.isProven(file)) return true;
  if (tried_files_.contains(file.path)) return false;
  unproven_.try_emplace(file.path, file);
  return std::nullopt;
}

bool DeletionInspector::work(const WorkLimits& limits) {
  if (unproven_.empty() && unchecked_.empty()) return false;
  proveFiles();
  checkPairs(limits);
  writer_.commit();
  return true;
}

void DeletionInspector::proveFiles() {
  std::vector<LibraryFile> files;
  for (auto& [path, file] : std::exchange(unproven_, {})) files.push_back(std::move(file));
  Progress progress("files read", static_cast<double>(files.size()));
  const auto prove = [&](const LibraryFile& file) {
    const ContentHash hash = DigestReader(file.path).hash();
    requireAsStamped(file);
    if (catalogue_.content(file.content).value_or(ContentRow()).digest.hash != hash)
      throw FileError(file.path,
                      "its bytes are not those that were indexed; touch it to have it indexed again");
  };
  pipelineOver(
      files, [&](const LibraryFile& file) { return std::pair(&file, faultOf([&] { prove(file); })); },
      [&](const std::pair<const LibraryFile*, std::optional<FileError>>& result) {
        tried_files_.insert(result.first->path);
        result.second ? complain(*result.second) : catalogue_.setProven(*result.first);
        writer_.commitIfDue();
        progress.advance();
      });
}

void DeletionInspector::checkPairs(const WorkLimits& limits) {
  std::vector<PendingCheck> checks;
  int64_t largest = 0;
  for (auto& [contents, check] : std::exchange(unchecked_, {})) {
    largest = std::max(largest, int64_t{check.pair.kept_size.width} * check.pair.kept_size.height);
    tried_pairs_.insert(contents);
    checks.push_back(std::move(check));
  }
  // Cores that memory or the number of pairs leaves over go to the decoders.
  const int64_t fitting = limits.memory / (kBytesPerCheck + 2 * kDecoderBytesPerPixel * largest);
  const int64_t lanes = std::clamp<int64_t>(std::min(fitting, std::ssize(checks)), 1, threadCount());
  constexpr int64_t kMostDecoderThreads = 8;
  std::vector<CheckedPair> pairs;
  for (const PendingCheck& check : checks)
    pairs.emplace_back(check.pair).threads =
        static_cast<int>(std::min(threadCount() / lanes, kMostDecoderThreads));

  Progress progress("close checks", static_cast<double>(checks.size()));
  checkInChildren(pairs, lanes, limits.timeout, [&](size_t number, const CheckOutcome& outcome) {
    record(checks[number], outcome);
    progress.advance();
  });
}

void DeletionInspector::record(const PendingCheck& check, CheckOutcome outcome) {
  const std::optional<FileError> change = faultOf([&] {
    requireAsStamped(check.own);
    requireAsStamped(check.kept);
  });
  if (change) outcome = {std::nullopt, change};
  if (outcome.fault) complain(*outcome.fault);
  if (!outcome.loss) return;
  if (outcome.loss->kind == LossKind::kInterrupted &&
      storedLoss(catalogue_, check.own.content, check.kept.content))
    outcome.loss = {LossKind::kUnreadable};
  catalogue_.setProof(check.own.content, check.kept.content, kCloseCheckVersion,
                      asBytes(std::array{static_cast<double>(outcome.loss->kind), outcome.loss->time}));
  writer_.commitIfDue();
}

void DeletionInspector::complain(const FileError& error) {
  report(error.what());
  some_unreadable_ = true;
}

}  // namespace micc
