// Choosing which seeds of a query's candidates are worth evidence, and collecting the verdicts on them.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "libmicc/search/rows.h"

namespace micc {

// Is shown each seed that is tried, in order, with the evidence of all attempts.
using TrialObserver = std::function<void(const Candidate&, const Seed&, std::span<const Evidence>)>;

class RemoteTrials;

class Verifier {
 public:
  // The context, and what the filmstrip and the soundtrack read, must outlive it, and so must `remote`.
  Verifier(const SearchContext& context, Filmstrip query, Soundtrack sound, ReferenceFilter wanted,
           TrialObserver observer = {}, const RemoteTrials* remote = nullptr)
      : context_(context),
        query_(std::move(query)),
        sound_(std::move(sound)),
        wanted_(std::move(wanted)),
        observer_(std::move(observer)),
        remote_(remote) {}

  // Give it the candidates of one window after another. It tries their seeds, the strongest first, and skips
  // those that a known copy explains or that come after too many failures.
  void verify(std::span<const Candidate> candidates, Span window);

  // See Verdicts::bestScore().
  double bestScore(VideoId reference) const;
  // A match for each reference that scores at least `least_score`, best first.
  std::vector<Match> matches(double least_score) const;

 private:
  class Round;
  struct LongFailure {
    double seed_score;
    double seconds;
  };
  // What is kept of a reference from one window to the next.
  struct Record {
    bool wanted = false;
    Verdicts verdicts;
    std::vector<Stretch> refuted;
    std::vector<LongFailure> long_failures;
  };

  const SearchContext& context_;
  Filmstrip query_;
  Soundtrack sound_;
  ReferenceFilter wanted_;
  TrialObserver observer_;
  const RemoteTrials* remote_;
  std::map<VideoId, Record> records_;
  std::set<VideoId> copied_;  // those whose records have a copy
};

}  // namespace micc
