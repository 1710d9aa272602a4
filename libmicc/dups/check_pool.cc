#include "libmicc/dups/check_pool.h"

#include <poll.h>

#include <array>
#include <cerrno>
#include <list>
#include <vector>

#include "libmicc/io/forked_process.h"

namespace micc {
namespace {

// What a check returned or threw, as plain bytes.
struct CheckAnswer {
  Loss loss = {};
  bool failed = false;
  bool kept_at_fault = false;
  int system_code = 0;
  std::array<char, 1024> cause = {};
};

CheckAnswer failedAnswer(std::string_view cause, bool kept_at_fault, int system_code) {
  CheckAnswer answer{{LossKind::kUnreadable}, true, kept_at_fault, system_code};
  cause.copy(answer.cause.data(), answer.cause.size() - 1);
  return answer;
}

// A child that checks one pair after another.
class Checker {
 public:
  explicit Checker(std::span<const CheckedPair> pairs)
      : pairs_(pairs), process_([this](ForkedProcess& process) {
          while (const std::optional<size_t> number = process.receive<size_t>())
            process.send(check(pairs_[*number], process));
        }) {}

  void start(size_t number) {
    number_ = number;
    process_.send(number);
  }

  size_t number() const { return number_; }
  int fd() const { return process_.fd(); }
  bool isUsable() const { return usable_; }

  // nullopt while it is at work.
  std::optional<CheckOutcome> outcome(bool readable, double timeout) {
    if (!readable) {
      const std::optional<ChildDeath> hang = process_.hang(timeout);
      return hang ? std::optional(outcomeOf(*hang)) : std::nullopt;
    }
    const std::optional<CheckAnswer> answer = process_.receive<CheckAnswer>();
    return answer ? outcomeOf(*answer) : outcomeOf(process_.death());
  }

 private:
  CheckAnswer check(CheckedPair pair, ForkedProcess& process) const {
    const auto heartbeat = [&](bool kept) {
      return [this, &process, kept] {
        *reading_kept_ = kept;
        process.noteProgress();
      };
    };
    pair.own_heartbeat = heartbeat(false);
    pair.kept_heartbeat = heartbeat(true);
    try {
      return {checkClosely(pair)};
    } catch (const FileError& error) {
      return failedAnswer(error.cause(), error.path() == pair.kept, error.systemCode());
    } catch (const std::bad_alloc&) {
      return failedAnswer("not enough memory to check it", *reading_kept_, ENOMEM);
    }
  }

  const std::string& path(bool kept) const { return kept ? pairs_[number_].kept : pairs_[number_].own; }

  CheckOutcome outcomeOf(const CheckAnswer& answer) const {
    if (!answer.failed) return {answer.loss};
    return {answer.system_code == 0 ? std::optional(answer.loss) : std::nullopt,
            FileError(path(answer.kept_at_fault), answer.cause.data(), answer.system_code)};
  }

  // The other file is named too, since its decoder's threads may have been at work as well.
  CheckOutcome outcomeOf(const ChildDeath& death) {
    usable_ = false;
    const bool kept = *reading_kept_;
    return {death.own_fault ? std::optional(Loss{LossKind::kInterrupted}) : std::nullopt,
            FileError(path(kept), death.cause + ", while it was compared with " + path(!kept))};
  }

  std::span<const CheckedPair> pairs_;
  size_t number_ = 0;
  bool usable_ = true;
  std::shared_ptr<std::atomic<bool>> reading_kept_ = sharedWithChildren<std::atomic<bool>>();
  ForkedProcess process_;
};

}  // namespace

void checkInChildren(std::span<const CheckedPair> pairs, size_t lanes, double timeout,
                     const std::function<void(size_t, const CheckOutcome&)>& take) {
  std::list<Checker> checkers;
  for (size_t next = 0; next < pairs.size() || !checkers.empty();) {
    while (next < pairs.size() && checkers.size() < lanes) checkers.emplace_back(pairs).start(next++);
    std::vector<pollfd> polled;
    for (const Checker& checker : checkers) polled.push_back({checker.fd(), POLLIN, 0});
    poll(polled.data(), polled.size(), static_cast<int>(kWatchInterval * 1000));
    auto following = checkers.begin();
    for (const pollfd& one : polled) {
      const auto checker = following++;
      const std::optional<CheckOutcome> outcome = checker->outcome(one.revents != 0, timeout);
      if (!outcome) continue;
      const size_t number = checker->number();
      if (checker->isUsable() && next < pairs.size()) {
        checker->start(next++);
      } else {
        checkers.erase(checker);
      }
      take(number, *outcome);
    }
  }
}

}  // namespace micc
