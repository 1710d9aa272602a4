#include "libmicc/cluster/node_list.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string_view>

#include "libmicc/cluster/process.h"
#include "libmicc/io/error.h"
#include "libmicc/io/file_list.h"
#include "libmicc/io/text.h"

namespace micc {
namespace {

constexpr int kMostCores = 4096;

// A comma separates logins, unless it is doubled or follows a backslash.
std::vector<std::string> splitLogins(std::string_view line) {
  std::vector<std::string> logins(1);
  for (; !line.empty(); line.remove_prefix(1)) {
    if (line.starts_with(",,") || line.starts_with("\\,")) {
      line.remove_prefix(1);
    } else if (line.front() == ',') {
      logins.emplace_back();
      continue;
    }
    logins.back() += line.front();
  }
  return logins;
}

// Splits "user@host:port" and "user@[address]:port". A bare IPv6 address has no port.
void parseDestination(std::string_view text, NodeLogin& login) {
  const size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && (text.find(':') == colon || text[colon - 1] == ']')) {
    login.port = text.substr(colon + 1);
    text = text.substr(0, colon);
  }
  login.destination = text;
  std::erase_if(login.destination, [](char byte) { return byte == '[' || byte == ']'; });
}

std::optional<NodeLogin> parseLogin(std::string_view text) {
  NodeLogin login;
  if (text.starts_with('@')) {
    if (text.find('/') == std::string_view::npos) return std::nullopt;
    text.remove_prefix(text.find('/') + 1);
  }
  if (const size_t end = text.find_first_not_of("0123456789");
      end > 0 && end < text.size() && text[end] == '/') {
    std::from_chars(text.data(), text.data() + end, login.cores);
    if (login.cores < 1 || login.cores > kMostCores) return std::nullopt;
    text.remove_prefix(end + 1);
  }
  const size_t start = text.find_last_of(" \t") + 1;
  login.name = text.substr(start);
  if (login.isLocal()) return login;
  const char* preferred = std::getenv("PARALLEL_SSH");
  login.ssh = start > 0 ? trimmed(text.substr(0, start)) : preferred && *preferred ? preferred : "ssh";
  parseDestination(login.name, login);
  if (login.destination.empty() || login.destination.starts_with('-') ||
      login.port.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  return login;
}

}  // namespace

std::string NodeLogin::command(const std::string& remote, double timeout, const std::string& sharing) const {
  std::string options = port.empty() ? "" : " -p " + port;
  // Another program may not know OpenSSH's options. Those in the node's line come first, and so prevail.
  if (std::filesystem::path(ssh.substr(0, ssh.find(' '))).filename() == "ssh") {
    options += fmt::format(" -T -o BatchMode=yes -o ConnectTimeout={0} -o ServerAliveInterval={0} {1}",
                           static_cast<int>(std::ceil(timeout)), sharing);
  }
  return fmt::format("{}{} {} {}", ssh, options, shellWord(destination),
                     shellWord(fmt::format("export {}={}; {}", kHostVariable, shellWord(host()), remote)));
}

// A node that mounts the driver's tools need not have them on its PATH.
std::string toolOnNode(const std::string& tool) {
  return fmt::format("env PATH=\"$PATH\":{} {}", shellWord(toolFolder()), tool);
}

std::vector<NodeLogin> readNodeList(const std::string& path) {
  std::vector<NodeLogin> logins;
  for (const std::string& line : readFileList(path, false)) {
    if (trimmed(line).starts_with('#')) continue;
    for (const std::string& text : splitLogins(line)) {
      std::optional<NodeLogin> login = parseLogin(trimmed(text));
      if (!login)
        throw FileError(path, fmt::format("'{}' is not [CORES/][SSH COMMAND ][USER@]HOST[:PORT]", line));
      logins.push_back(std::move(*login));
    }
  }
  if (logins.empty()) throw FileError(path, "lists no nodes");
  if (logins.size() > kMaxNodes) throw FileError(path, fmt::format("lists more than {} nodes", kMaxNodes));
  return logins;
}

}  // namespace micc
