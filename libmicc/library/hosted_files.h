// Looking at files that are on nodes (cluster/hosted_name.h). The functions of library_file.h and digest.h
// come here for such names, so that no byte of a video travels.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "libmicc/cluster/hosted_name.h"
#include "libmicc/cluster/procedure.h"
#include "libmicc/library/catalogue_rows.h"
#include "libmicc/video/walk.h"

namespace micc {

struct HostedStatus {
  std::optional<FileStamp> stamp;  // its device's number is one that no other host gives
  int error = 0;                   // if there is none; EHOSTUNREACH if the node does not answer
  bool is_link = false;
  bool has_hard_links = false;
  bool shows_every_write = false;  // see stampShowsEveryWrite()
};
HostedStatus statusOnHost(const HostedName& file, std::optional<int64_t> trusted_size = {});

// As libraryPath(). If `whole`, a link at its end is followed too, and it is a FileError unless that exists.
std::string resolveOnHost(const HostedName& file, bool whole = false);

// The sample, and if `whole` the hash too. FileError.
Digest digestOnHost(const HostedName& file, bool whole);

// As findVideosInParts(), for hosted names. All the nodes walk at once, and each part has files of all of
// them. It reports the folders that yield nothing.
void findVideosOnHosts(const std::vector<std::string>& names, const WalkOptions& options, size_t most_files,
                       const std::function<void(Walk)>& take);

// The same in one part.
Walk findVideosOnHost(const std::string& name, const WalkOptions& options);

Procedures hostedFileProcedures();

}  // namespace micc
