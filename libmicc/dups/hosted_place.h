// The place of a file on a node, as that node sees it.
#pragma once

#include <optional>
#include <string>

#include "libmicc/cluster/hosted_name.h"
#include "libmicc/cluster/procedure.h"
#include "libmicc/dups/file_place.h"

namespace micc {

// The node keeps one PlaceReader for as long as it is asked with the same `survey`. nullopt if it does not
// answer.
std::optional<FilePlace> placeOnHost(const HostedName& name, LibraryFile file, const std::string& survey);

Procedures placeProcedures();

}  // namespace micc
