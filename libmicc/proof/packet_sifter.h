// Parting a packet's coded signal from all else that travels in it.
#pragma once

#include "libmicc/proof/items.h"
#include "libmicc/video/content_reader.h"

namespace micc {

// For the packets of one picture or sound track, in their order.
class PacketSifter {
 public:
  PacketSifter(const TrackDescription& track, Items& items);

  // For the packets from now on.
  void setSettings(std::string_view settings);

  // A hash of the coded signal and the settings that it is decoded with, which is the same in any container.
  // Zero if the packet has none. All else goes to the items.
  uint64_t sift(std::string_view packet, double time);

  // Whether the sound may have an extension that FFmpeg does not decode: Atmos or DTS:X.
  bool mayBeExtended() const { return extended_; }

 private:
  void siftUnits(std::string_view packet);
  void siftH264(std::string_view unit);
  void siftHevc(std::string_view unit);
  void siftMessages(std::string_view unit);
  void siftMessage(uint64_t type, ByteCursor message);
  void siftMpeg(std::string_view unit);
  void siftAv1(ByteCursor packet);
  void siftAv1Metadata(ByteCursor metadata);
  void siftAac(ByteCursor packet);
  void siftRegistered(ByteCursor message);
  void siftUserData(ByteCursor data);
  void readUnitRecord(ByteCursor record);

  void addCoded(ByteCursor bytes) { coded_ = bytes.hash(coded_); }
  void addSetting(unsigned id, ByteCursor bytes);
  void addExtra(ByteCursor bytes, std::string_view phrase = kFrameData) { items_.add(phrase, bytes, time_); }

  Items& items_;
  std::string codec_;
  int length_bytes_ = 0;
  bool extended_ = false;
  std::map<unsigned, uint64_t> settings_;  // the hash of each parameter set, by its kind and number
  uint64_t settings_sum_ = 0;
  // Of the packet that is being sifted.
  uint64_t coded_ = 0;
  double time_ = 0;
};

// Whether a text is what some coder writes about itself.
bool isCoderNote(ByteCursor note);

}  // namespace micc
