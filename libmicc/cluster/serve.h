// A node's end of the calls of procedure.h.
#pragma once

#include <string>
#include <vector>

#include "libmicc/cluster/procedure.h"

namespace micc {

// Answers the calls of a Link on stdin and stdout, until it ends.
void serveLink(const Procedures& procedures, Callers caller);

// Answers the one call on stdin. `files` are the task's, as TaskFiles finds them. False if it had to be
// declined, since a node that it needs cannot be reached from here.
bool serveTask(const Procedures& procedures, const std::vector<std::string>& files);

// Those that serveTask() was given.
const std::vector<std::string>& taskArguments();

}  // namespace micc
