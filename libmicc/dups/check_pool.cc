#include "libmicc/dups/check_pool.h"

#include <poll.h>

#include <array>
#include <cerrno>
#include <list>
#include <vector>

#include "libmicc/io/forked_process.h"
#include "libmicc/proof/proof.h"

namespace micc {
namespace {

// A ProofAnswer, or the cause of a fault, as plain bytes.
struct CheckAnswer {
  bool failed = false;
  int system_code = 0;
  size_t size = 0;
  std::array<char, 64 << 10> bytes = {};

  std::string text() const { return {bytes.data(), size}; }
};

CheckAnswer answerOf(std::string_view bytes, bool failed, int system_code) {
  CheckAnswer answer{failed, system_code};
  answer.size = bytes.copy(answer.bytes.data(), answer.bytes.size());
  return answer;
}

// A child that runs one job after another.
class Checker {
 public:
  explicit Checker(std::span<const proto::ProofJob> jobs)
      : jobs_(jobs), process_([this](ForkedProcess& process) {
          while (const std::optional<size_t> number = process.receive<size_t>())
            process.send(check(jobs_[*number], process));
        }) {}

  void start(size_t number) {
    number_ = number;
    process_.send(number);
  }

  size_t number() const { return number_; }
  int fd() const { return process_.fd(); }
  bool isUsable() const { return usable_; }

  // nullopt while it is at work.
  std::optional<ProofOutcome> outcome(bool readable, double timeout) {
    if (!readable) {
      const std::optional<ChildDeath> hang = process_.hang(timeout);
      return hang ? std::optional(outcomeOf(*hang)) : std::nullopt;
    }
    const std::optional<CheckAnswer> answer = process_.receive<CheckAnswer>();
    return answer ? outcomeOf(*answer) : outcomeOf(process_.death());
  }

 private:
  static const std::string& path(const proto::ProofJob& job, int file) {
    return file < job.copies_size() ? job.copies(file).path() : job.kept();
  }

  CheckAnswer check(const proto::ProofJob& job, ForkedProcess& process) const {
    const auto reading = [&](const std::string& wanted) {
      int file = 0;
      while (file < job.copies_size() && path(job, file) != wanted) ++file;
      *reading_ = file;
      process.noteProgress();
    };
    try {
      return answerOf(runProof(job, reading).SerializeAsString(), false, 0);
    } catch (const FileError& error) {
      reading(error.path());
      return answerOf(error.cause(), true, error.systemCode());
    } catch (const std::bad_alloc&) {
      return answerOf("not enough memory to check it", true, ENOMEM);
    }
  }

  ProofOutcome outcomeOf(const CheckAnswer& answer) const {
    ProofOutcome outcome;
    if (!answer.failed && outcome.answer.ParseFromString(answer.text())) return outcome;
    return {{},
            FileError(path(jobs_[number_], *reading_), answer.text(), answer.system_code),
            answer.system_code == 0 ? ProofOutcome::Blame::kFile : ProofOutcome::Blame::kPassing};
  }

  ProofOutcome outcomeOf(const ChildDeath& death) {
    usable_ = false;
    return {
        {},
        FileError(path(jobs_[number_], *reading_), death.cause + ", while it was compared with its copies"),
        death.own_fault ? ProofOutcome::Blame::kDecoder : ProofOutcome::Blame::kPassing};
  }

  std::span<const proto::ProofJob> jobs_;
  size_t number_ = 0;
  bool usable_ = true;
  std::shared_ptr<std::atomic<int>> reading_ = sharedWithChildren<std::atomic<int>>();
  ForkedProcess process_;
};

}  // namespace

void proveInChildren(std::span<const proto::ProofJob> jobs, size_t lanes, double timeout,
                     const std::function<void(size_t, const ProofOutcome&)>& take) {
  std::list<Checker> checkers;
  for (size_t next = 0; next < jobs.size() || !checkers.empty();) {
    while (next < jobs.size() && checkers.size() < lanes) checkers.emplace_back(jobs).start(next++);
    std::vector<pollfd> polled;
    for (const Checker& checker : checkers) polled.push_back({checker.fd(), POLLIN, 0});
    poll(polled.data(), polled.size(), static_cast<int>(kWatchInterval * 1000));
    auto following = checkers.begin();
    for (const pollfd& one : polled) {
      const auto checker = following++;
      const std::optional<ProofOutcome> outcome = checker->outcome(one.revents != 0, timeout);
      if (!outcome) continue;
      const size_t number = checker->number();
      if (checker->isUsable() && next < jobs.size()) {
        checker->start(next++);
      } else {
        checkers.erase(checker);
      }
      take(number, *outcome);
    }
  }
}

}  // namespace micc
