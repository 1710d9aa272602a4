// Watching the programme tables of a transport stream for the place where it turns into another stream:
// a track changes its codec, or a picture track takes the place of another. ISO/IEC 13818-1, section 2.4.4.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace micc {

class TransportTables {
 public:
  explicit TransportTables(int64_t begin) : seen_(begin) {}

  // Takes the bytes at `position`, and returns how many of them come before the change. Bytes that it has
  // seen may come again.
  size_t watch(int64_t position, std::string_view bytes);

  // Where the table that made the change begins.
  std::optional<int64_t> change() const { return change_; }

 private:
  using Tracks = std::map<int, int>;  // the stream type of each PID

  struct Section {
    int64_t position = 0;
    std::string bytes;
  };

  void takePacket(int64_t position, std::string_view packet);
  void takeSection(const Section& section);
  bool isChange(int programme, const Tracks& tracks) const;

  int64_t seen_;
  std::string unread_;                           // the last bytes seen, which are less than a packet
  std::map<int, Section> sections_ = {{0, {}}};  // under way, for each PID that carries tables
  std::set<int> listed_;                         // the programmes on the air
  std::map<int, Tracks> programmes_;             // all that each has had
  std::optional<int64_t> change_;
};

}  // namespace micc
