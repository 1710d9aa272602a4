#include "libmicc/library/known_archives.h"

#include <fmt/format.h>

#include <unordered_set>

#include "libmicc/io/hash.h"
#include "libmicc/video/members.h"

namespace micc {
namespace {

// A drive may come back as another device.
FileStamp withoutDevice(const FileStamp& stamp) {
  return {0, stamp.inode, stamp.size, stamp.modified_ns, stamp.changed_ns};
}

uint64_t archiveState(const struct stat& status, const WalkOptions& options) {
  const FileStamp stamp = withoutDevice(stampOf(status));
  return hashBytes(fmt::format("{} {} {} {} {} {} {} {}", stamp.inode, stamp.size, stamp.modified_ns,
                               stamp.changed_ns, options.media.video, options.media.image,
                               options.media.sound, fmt::join(options.exclude, "\n")));
}

// Calls take(name of the member, its row).
void visitMembers(const Catalogue& catalogue, const std::string& archive,
                  const std::function<void(const std::string&, const NameRow&)>& take) {
  catalogue.visitNames(archive, [&](const NameRow& row) {
    if (row.path != archive) take(row.path.substr(archive.size() + 1), row);
    return true;
  });
}

void dropFormerMembers(Catalogue& catalogue, const std::string& archive, const ArchiveListing& listing) {
  std::unordered_set<std::string_view> present;
  for (const ArchiveMember& member : listing.members) present.insert(member.name);
  std::vector<std::string> gone;
  visitMembers(catalogue, archive, [&](const std::string& name, const NameRow& row) {
    if (!present.contains(name)) gone.push_back(row.path);
  });
  for (const std::string& path : gone) catalogue.dropName(path);
}

}  // namespace

WalkOptions withKnownArchives(WalkOptions options, Catalogue& catalogue) {
  options.select_members = [options, &catalogue](const MemberRequest& request) {
    if (isHeldFile(request.archive)) return selectMembers(request);
    const std::string path = libraryPath(request.archive);
    const uint64_t state = archiveState(request.status, options);
    if (const std::optional<ArchiveRow> known = catalogue.archive(path); known && known->state == state) {
      ArchiveListing recalled;
      visitMembers(catalogue, path, [&](const std::string& name, const NameRow& row) {
        const ArchiveMember member{.name = name, .size = row.stamp.size, .signature = options.media};
        const FileStamp now = stampOf(memberStatus(request.status, name, member.size));
        if (withoutDevice(row.stamp) == withoutDevice(now) && request.wanted(member))
          recalled.members.push_back(member);
      });
      if (request.named && !known->cause.empty()) recalled.fault.emplace(request.archive, known->cause);
      if (std::ssize(recalled.members) == known->members) return recalled;
    }
    ArchiveListing selected = selectMembers(request);
    if (selected.fault && selected.fault->systemCode() != 0) return selected;
    if (!selected.fault) dropFormerMembers(catalogue, path, *listingOf(request.archive, request.status));
    catalogue.putArchive(
        path, {state, std::ssize(selected.members), selected.fault ? selected.fault->cause() : ""});
    return selected;
  };
  return options;
}

}  // namespace micc
