#include "libmicc/dups/hosted_place.h"

#include <utility>

#include "libmicc/dups/place_details.h"

namespace micc {

// A FilePlace without its pointers. Clang cannot count the fields of an optional struct that has no linkage.
struct SentPlace {
  struct Part {
    std::string role, clause, path, value;
  };
  struct Details {
    Volume volume;
    std::string path;
    FileStamp stamp;
    bool fresh = false;
    bool listed = false;
    std::string scratch_folder, owner;
    std::vector<Part> belongings = {};
  };
  std::string transient, bound;
  int copy_likeness = 0;
  int belongings = 0;
  std::optional<Details> details = {};
};

namespace {

struct PlaceQuestion {
  std::string survey;
  LibraryFile file;
};

void readPlaceHere(const PlaceQuestion& question, const Replies<SentPlace>& reply) {
  static std::string survey;
  static std::optional<PlaceReader> reader;
  if (std::exchange(survey, question.survey) != question.survey || !reader) reader.emplace();
  const auto [transient, bound, copy_likeness, count, details] = reader->read(question.file);
  SentPlace sent{transient, bound, copy_likeness, count};
  if (details) {
    const auto& [identity, belongings, scratch_folder, owner] = *details;
    sent.details = {*identity.volume, identity.path,  identity.stamp, identity.fresh,
                    identity.listed,  scratch_folder, owner};
    for (const auto& [role, clause, file, value] : belongings)
      sent.details->belongings.push_back({role, clause, file ? file->path() : "", value});
  }
  reply(sent);
}
constexpr Procedure<PlaceQuestion, SentPlace> kPlace{"place", Callers::kDriver, readPlaceHere};

FilePlace placeOf(const SentPlace& sent, const HostedName& name) {
  FilePlace place{sent.transient, sent.bound, sent.copy_likeness, sent.belongings};
  if (!sent.details) return place;
  const auto& [volume, path, stamp, fresh, listed, scratch_folder, owner, parts] = *sent.details;
  FilePlace::Details details{{std::make_shared<const Volume>(volume), path, stamp, fresh, listed, name.host},
                             {},
                             scratch_folder,
                             owner};
  for (const auto& [role, clause, file, value] : parts)
    details.belongings.push_back(
        {role, clause, file.empty() ? nullptr : std::make_shared<SidecarFile>(name.nameOf(file)), value});
  place.details = std::make_shared<const FilePlace::Details>(std::move(details));
  return place;
}

}  // namespace

std::optional<FilePlace> placeOnHost(const HostedName& name, LibraryFile file, const std::string& survey) {
  file.path = name.path;
  // The names of one file all have its device, and so its host.
  for (std::string& other : file.other_names) other.erase(0, other.find('/'));
  try {
    return placeOf(kPlace.call(name.host, {survey, std::move(file)}), name);
  } catch (const Unreachable&) {
    return std::nullopt;
  }
}

Procedures placeProcedures() { return {kPlace.served()}; }

}  // namespace micc
