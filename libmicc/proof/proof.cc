#include "libmicc/proof/proof.h"

#include <algorithm>

#include "libmicc/proof/inventory.h"
#include "libmicc/proof/photo_proof.h"
#include "libmicc/proof/sound_proof.h"
#include "proto/proof.pb.h"

namespace micc {
namespace {

// Pictures that are not the very same must be shown to be the worse.
void judgeQuality(Comparison& comparison) {
  const Quality& picture = comparison.picture;
  if (comparison.frames != FrameMatch::kFound) return;
  if (!picture.isChild())
    comparison.own.emplace_back(picture.lead > 0 ? "a better picture" : "a picture that may be no worse");
  if (picture.lead < 0)
    comparison.kept.emplace(comparison.kept.begin(),
                            picture.isChild() ? "a better picture" : "a sharper picture");
}

class Proof {
 public:
  Proof(const ProofInput& kept, const std::vector<PictureCopy>& copies, const proto::ProofJob& job)
      : kept_(kept),
        copies_(copies),
        sound_files_(job.sound_files()),
        kept_inventory_(takeInventory(kept)),
        comparisons_(copies.size()) {
    for (const PictureCopy& copy : copies) inventories_.push_back(takeInventory(copy.file));
    if (sound_files_) {
      for (size_t i = 0; i < copies.size(); ++i)
        comparisons_[i] = {.frames = FrameMatch::kEqual, .offset = copies[i].file.offset};
    } else {
      checkPictures(job.threads());
    }
    checkSound();
    for (Comparison& comparison : comparisons_) judgeQuality(comparison);
    for (size_t i = 0; i < copies.size(); ++i) checkBytes(i);
  }

  const std::vector<Comparison>& comparisons() const { return comparisons_; }

 private:
  void checkPictures(int threads) {
    std::vector<PictureCopy> decoded;
    std::vector<Comparison*> waiting;
    for (size_t i = 0; i < copies_.size(); ++i) {
      const Accounting packets = account(inventories_[i], kept_inventory_, copies_[i].file.offset);
      if (packets.same_pictures) {
        comparisons_[i] = {.frames = FrameMatch::kEqual, .offset = packets.offset};
      } else {
        decoded.push_back(copies_[i]);
        waiting.push_back(&comparisons_[i]);
      }
    }
    const std::vector<PictureFinding> findings = comparePictures(kept_, decoded, threads);
    for (size_t i = 0; i < findings.size(); ++i) {
      const PictureFinding& found = findings[i];
      *waiting[i] = {found.frames, found.quality, found.quality.lead, found.offset, found.own};
    }
  }

  // Sound can be placed only by pictures that were found.
  void checkSound() {
    std::vector<ProofInput> decoded;
    std::vector<Comparison*> waiting;
    for (size_t i = 0; i < copies_.size(); ++i) {
      Comparison& comparison = comparisons_[i];
      if (!comparison.foundAllFrames() ||
          account(inventories_[i], kept_inventory_, comparison.offset).same_sound)
        continue;
      decoded.emplace_back(copies_[i].file).offset = comparison.offset;
      waiting.push_back(&comparison);
    }
    if (decoded.empty()) return;
    const std::vector<SoundFinding> findings = compareSound(kept_, decoded);
    for (size_t i = 0; i < findings.size(); ++i) {
      Comparison& comparison = *waiting[i];
      // Where the sound or the pictures do not show which file came first, the other may.
      if (findings[i].recoded) comparison.picture.maybe_filtered = false;
      if (!findings[i].only_lineage || !comparison.picture.isChild())
        addPhrases(comparison.own, findings[i].own);
      addPhrases(comparison.kept, findings[i].kept);
      const Inventory& inventory = inventories_[waiting[i] - comparisons_.data()];
      addPhrases(comparison.own, labelsBeyond(inventory, kept_inventory_, findings[i].counterparts));
      if (comparison.lead == 0) comparison.lead = findings[i].lead;
      comparison.unlike_sound = findings[i].unlike;
      if (sound_files_ && findings[i].differs && !findings[i].own.empty())
        comparison.frames = FrameMatch::kDifferent;
    }
  }

  void checkBytes(size_t i) {
    Comparison& comparison = comparisons_[i];
    const bool signal_is_held = comparison.losesNothing();
    const auto add = [&](Surplus& surplus, const Accounting& found) {
      addPhrases(surplus, found.surplus);
      if (comparison.frames == FrameMatch::kEqual) addPhrases(surplus, found.look);
    };
    add(comparison.own, account(inventories_[i], kept_inventory_, comparison.offset));
    add(comparison.kept, account(kept_inventory_, inventories_[i], -comparison.offset));
    if (comparison.lead == 0 && signal_is_held)
      comparison.lead = comparison.kept.empty() - comparison.own.empty();
    // Of the very same samples, a FLAC file is more worth keeping than a WAV file.
    constexpr double kClearlySmaller = 0.9;
    if (sound_files_ && !inventories_[i].lossy_sound && comparison.lead == 0 && comparison.losesNothing() &&
        comparison.kept.empty() &&
        inventories_[i].packet_bytes < kClearlySmaller * kept_inventory_.packet_bytes)
      comparison.lead = 1;
  }

  const ProofInput& kept_;
  const std::vector<PictureCopy>& copies_;
  bool sound_files_;
  Inventory kept_inventory_;
  std::vector<Inventory> inventories_;
  std::vector<Comparison> comparisons_;
};

}  // namespace

proto::ProofAnswer runProof(const proto::ProofJob& job,
                            const std::function<void(const std::string&)>& reading) {
  const auto input = [&](const std::string& path, double offset) {
    return ProofInput{path, offset, [&] { reading(path); }};
  };
  const ProofInput kept = input(job.kept(), 0);
  std::vector<PictureCopy> copies;
  for (const proto::ProofJob::Copy& copy : job.copies())
    copies.push_back(
        {input(copy.path(), copy.offset()), {copy.kept_width(), copy.kept_height()}, copy.bit_share()});

  proto::ProofAnswer answer;
  if (job.photos()) {
    for (const Comparison& comparison : comparePhotos(kept, copies))
      *answer.add_comparisons() = toProto(comparison);
  } else if (job.has_sample_time()) {
    for (const Quality& quality : sampleQuality(kept, copies, job.sample_time(), job.threads()))
      *answer.add_comparisons() = toProto(Comparison{.picture = quality, .lead = quality.lead});
  } else {
    const Proof proof(kept, copies, job);
    for (const Comparison& comparison : proof.comparisons()) *answer.add_comparisons() = toProto(comparison);
  }
  return answer;
}

}  // namespace micc
