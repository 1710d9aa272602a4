// Answers questions about pairs of files from what the library has stored, and finds out the rest in batches.
#pragma once

#include <map>
#include <set>
#include <tuple>

#include "libmicc/dups/compare.h"
#include "libmicc/dups/proof_workers.h"
#include "libmicc/library/writer.h"

namespace micc {

class ProofKeeper {
 public:
  explicit ProofKeeper(LibraryWriter& writer) : writer_(writer), catalogue_(writer.catalogue()) {}

  // A Prover. What the library does not know is put off until work(). Files that cannot be compared give an
  // empty Comparison.
  std::optional<Comparison> answer(const FilePair& pair, ProofDepth depth);

  // Does what has been put off, and commits. False if there was nothing.
  bool work(const Workplace& place);

  // Each such file has been reported.
  bool someUnreadable() const { return !faulty_.empty(); }

 private:
  proto::ProofRecord stored(ContentId own, ContentId kept) const;
  bool isVerified(const LibraryFile& file);
  void verifyFiles();
  void record(const std::vector<ProofQuestion>& questions, ProofOutcome outcome);
  void store(const ProofQuestion& question, const ProofOutcome& outcome, int number);
  void complain(const FileError& error);

  LibraryWriter& writer_;
  Catalogue& catalogue_;
  std::map<std::string, LibraryFile> unverified_;
  // By the kept file's path, the depth and the copy's path.
  std::map<std::tuple<std::string, ProofDepth, std::string>, ProofQuestion> open_;
  std::set<std::string> faulty_;  // paths, which are not read again in this run
};

}  // namespace micc
