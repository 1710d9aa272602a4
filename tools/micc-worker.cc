#include <filesystem>

#include "libmicc/cluster/node_store.h"
#include "libmicc/device/device.h"
#include "libmicc/io/error.h"
#include "tools/command.h"

int main(int argc, char** argv) {
  using namespace micc;
  Command command("micc-worker", "A node's end of a login. Tools with --nodes start it; users need not.",
                  "ssh node1 micc-worker --version");
  NodeStore store{defaultStoreRoot(), ""};
  bool session = false;
  command.choice("VERB", session, {{"session", true}, {"serve", false}},
                 "Hold a session, or answer a request");
  command.text("SESSION", store.session_name, "", "The session's name, in hexadecimal digits");
  command.require("SESSION");
  command.text("--store", store.root, "FOLDER",
               "For staged files; default: $MICC_STORE or ~/.cache/micc/store");
  command.flag("--in-place", store.in_place, "This is the driver's own machine");
  return command.run(argc, argv, [&] {
    if (store.session_name.empty() ||
        store.session_name.find_first_not_of("0123456789abcdef") != std::string::npos)
      throw UsageError("a session's name is made of hexadecimal digits");
    store.root = std::filesystem::absolute(store.root);
    session ? holdSession(store) : serveRequest(store, gpuModels);
    return Outcome::kDone;
  });
}
