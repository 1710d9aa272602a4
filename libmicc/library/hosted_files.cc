#include "libmicc/library/hosted_files.h"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <list>
#include <map>
#include <utility>

#include "libmicc/io/hash.h"
#include "libmicc/library/digest.h"
#include "libmicc/library/fruitless_folders.h"

namespace micc {
namespace {

// Two hosts may well use the same numbers.
uint64_t deviceOfThisHost(uint64_t device) { return hashBytes(thisHost(), device); }

using SizedPath = std::pair<std::string, std::optional<int64_t>>;

void lookHere(const SizedPath& file, const Replies<HostedStatus>& reply) {
  HostedStatus status{stampOf(file.first, file.second), errno};
  status.is_link = isSymbolicLink(file.first);
  status.has_hard_links = hasHardLinks(file.first);
  if (status.stamp) {
    status.shows_every_write = stampShowsEveryWrite(file.first, *status.stamp);
    status.stamp->device = deviceOfThisHost(status.stamp->device);
  }
  reply(status);
}
constexpr Procedure<SizedPath, HostedStatus> kLook{"look", Callers::kDriver, lookHere};

// The flag is `whole`.
using PathQuestion = std::pair<std::string, bool>;

void resolveHere(const PathQuestion& question, const Replies<std::string>& reply) {
  std::error_code error;
  reply(question.second ? std::filesystem::canonical(question.first, error).string()
                        : libraryPath(question.first));
  if (error) throw FileError(question.first, error.message(), error.value());
}
constexpr Procedure<PathQuestion, std::string> kResolve{"resolve", Callers::kDriver, resolveHere};

void digestHere(const PathQuestion& question, const Replies<Digest>& reply) {
  const DigestReader file(question.first);
  reply(question.second ? Digest{0, file.hash()} : Digest{file.sample()});
}
constexpr Procedure<PathQuestion, Digest> kDigest{"digest", Callers::kDriver, digestHere};

// With faults that have the file's full name.
template <typename Reply>
Reply askAbout(const Procedure<PathQuestion, Reply>& procedure, const HostedName& file, bool whole) {
  try {
    return procedure.call(file.host, {file.path, whole});
  } catch (const FileError& error) {
    throw FileError(file.nameOf(file.path), error.cause(), error.systemCode());
  } catch (const Unreachable& error) {
    throw FileError(file.nameOf(file.path), error.what(), EHOSTUNREACH);
  }
}

struct WalkOrder {
  std::vector<std::string> paths;
  Media media;
  std::vector<std::string> exclude;
  bool archives = false;
  size_t most_files = 0;
};

struct WalkPart {
  std::vector<FoundFile> files = {};
  std::vector<FileFault> problems = {};
  std::vector<FileFault> remarks = {};
};

void walkHere(const WalkOrder& order, const Replies<WalkPart>& reply) {
  const WalkOptions options{order.media, order.exclude, order.archives};
  FruitlessFolders fruitless(order.paths);
  findVideosInParts(order.paths, options, order.most_files, [&](Walk walk) {
    fruitless.note(walk);
    WalkPart part{std::move(walk.files)};
    for (FoundFile& file : part.files) file.device = deviceOfThisHost(file.device);
    for (const FileError& problem : walk.problems) part.problems.push_back(FileFault::of(problem));
    reply(part);
  });
  WalkPart last;
  for (const FileError& remark : fruitless.reasons(options)) last.remarks.push_back(FileFault::of(remark));
  if (!last.remarks.empty()) reply(last);
}
constexpr Procedure<WalkOrder, WalkPart> kWalk{"walk", Callers::kDriver, walkHere};

class HostWalk {
 public:
  HostWalk(std::string host, WalkOrder order) : host_{std::move(host), ""}, order_(std::move(order)) {}

  void readPart() {
    try {
      if (!call_) call_.emplace(host_.host, kWalk.name, packed(order_));
      const std::optional<std::string_view> reply = call_->next();
      ended_ = !reply;
      if (reply) part_ = unpacked<WalkPart>(*reply);
    } catch (const Unreachable& error) {
      ended_ = true;
      for (const std::string& path : order_.paths)
        part_.problems.push_back({path, error.what(), EHOSTUNREACH});
    }
  }

  // Returns false if it was the last.
  bool givePart(Walk& walk) {
    WalkPart part = std::exchange(part_, {});
    for (FoundFile& file : part.files) {
      file.path = host_.nameOf(file.path);
      for (std::string& name : file.other_names) name = host_.nameOf(name);
      walk.files.push_back(std::move(file));
    }
    for (const auto& [path, cause, code] : part.problems)
      walk.problems.emplace_back(host_.nameOf(path), cause, code);
    for (const FileFault& remark : part.remarks) report(host_.nameOf(remark.error().what()));
    return !ended_;
  }

 private:
  HostedName host_;
  WalkOrder order_;
  std::optional<Call> call_;
  WalkPart part_;
  bool ended_ = false;
};

}  // namespace

HostedStatus statusOnHost(const HostedName& file, std::optional<int64_t> trusted_size) {
  try {
    return kLook.call(file.host, {file.path, trusted_size});
  } catch (const Unreachable&) {
    return {std::nullopt, EHOSTUNREACH};
  }
}

std::string resolveOnHost(const HostedName& file, bool whole) {
  try {
    return file.nameOf(askAbout(kResolve, file, whole));
  } catch (const FileError&) {
    if (whole) throw;
    const std::filesystem::path literal = std::filesystem::path(file.path).lexically_normal();
    return file.nameOf(literal.has_filename() ? literal : literal.parent_path());
  }
}

Digest digestOnHost(const HostedName& file, bool whole) { return askAbout(kDigest, file, whole); }

void findVideosOnHosts(const std::vector<std::string>& names, const WalkOptions& options, size_t most_files,
                       const std::function<void(Walk)>& take) {
  std::map<std::string, std::vector<std::string>> paths;
  for (const std::string& name : names) {
    const HostedName hosted = splitHostedName(name).value();
    paths[hosted.host].push_back(hosted.path);
  }
  // A part is one message.
  constexpr size_t kMostInMessage = 50'000;
  std::list<HostWalk> walks;
  for (const auto& [host, own] : paths) {
    walks.emplace_back(host, WalkOrder{own, options.media, options.exclude, options.archives,
                                       std::min(kMostInMessage, most_files / paths.size() + 1)});
  }
  while (!walks.empty()) {
    forAllAtOnce(walks, [](HostWalk& walk) { walk.readPart(); });
    Walk joined;
    walks.remove_if([&](HostWalk& walk) { return !walk.givePart(joined); });
    if (!joined.files.empty() || !joined.problems.empty()) take(std::move(joined));
  }
}

Walk findVideosOnHost(const std::string& name, const WalkOptions& options) {
  Walk whole;
  findVideosOnHosts({name}, options, INT32_MAX, [&](Walk part) {
    std::ranges::move(part.files, std::back_inserter(whole.files));
    std::ranges::move(part.problems, std::back_inserter(whole.problems));
  });
  return whole;
}

Procedures hostedFileProcedures() {
  return {kLook.served(), kResolve.served(), kDigest.served(), kWalk.served()};
}

}  // namespace micc
