#include "libmicc/io/seats.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <string>
#include <system_error>

namespace micc {
namespace {

// Holds no descriptor if another task has the name.
FileHandle lockName(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  const size_t size = 1 + name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  FileHandle lock(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (lock.get() >= 0 &&
      bind(lock.get(), reinterpret_cast<sockaddr*>(&address), offsetof(sockaddr_un, sun_path) + size) == 0) {
    return lock;
  }
  if (errno == EADDRINUSE) return FileHandle();
  throw std::system_error(errno, std::generic_category(), "cannot take a seat");
}

}  // namespace

std::unique_ptr<Seat> takeSeat(std::span<const std::string> tables, int seats_per_table) {
  std::unique_ptr<Seat> best;
  int most_free = 0;
  for (size_t table = 0; table < tables.size(); ++table) {
    // Holding a seat is the only way to see that it is free. All but the chosen one are let go at once.
    FileHandle first;
    int free = 0;
    for (int seat = 0; seat < seats_per_table; ++seat) {
      FileHandle lock = lockName("micc-" + tables[table] + "-" + std::to_string(seat));
      if (lock.get() >= 0 && free++ == 0) first = std::move(lock);
    }
    if (free > most_free) best = std::make_unique<Seat>(Seat{table, std::move(first)});
    most_free = std::max(most_free, free);
    if (free == seats_per_table) break;
  }
  return best;
}

}  // namespace micc
