#include "libmicc/library/segment_task.h"

#include <system_error>

#include "libmicc/cluster/staged_name.h"
#include "libmicc/index/code_file.h"

namespace micc {
namespace {

FileOutcome outcomeOf(const VideoEntry& entry) {
  if (!entry.facts.damage.empty()) return {Status::kPartial, Retry::kNever, entry.facts.damage};
  if (!entry.hasUsablePicture()) return {Status::kNoPicture, Retry::kNever, "no usable picture"};
  return {Status::kIndexed};
}

}  // namespace

SegmentTask::SegmentTask(const std::string& segment_path, const IndexSettings& settings,
                         const Quantiser& quantiser, size_t memory)
    : segment_path_(segment_path), settings_(settings), quantiser_(quantiser), memory_(memory) {}

FileOutcome SegmentTask::add(const std::string& path, const Heartbeat& heartbeat) {
  CodedVideo video;
  FileOutcome outcome;
  try {
    const DigestReader file(path);
    video = codeFile(path, settings_.features, quantiser_, heartbeat);
    video.entry.path = driverName(path);
    outcome = outcomeOf(video.entry);
    // Second, so that a huge file that is no video is refused quickly.
    outcome.digest = {file.sample(), file.hash(heartbeat)};
    outcome.stamp = file.stamp();
    file.requireUnchanged();
  } catch (const NotVideoError& error) {
    return {Status::kNotVideo, Retry::kNever, error.cause()};
  } catch (const FileError& error) {
    if (error.path() != path) throw;  // about a scratch file
    return {Status::kFailed, error.systemCode() == 0 ? Retry::kNever : Retry::kAlways, error.cause()};
  } catch (const std::bad_alloc&) {
    return {Status::kFailed, Retry::kAlways, "out of memory"};
  } catch (const std::system_error& error) {
    return {Status::kFailed, Retry::kAlways, error.what()};
  } catch (const std::logic_error& error) {
    return {Status::kFailed, Retry::kOnce, std::string("the decoder failed: ") + error.what()};
  }
  if (!builder_) builder_.emplace(output_.emplace(segment_path_), settings_, memory_);
  builder_->add(video);
  return outcome;
}

void SegmentTask::finish() {
  if (!builder_ || !output_) return;
  builder_->finish();
  output_->commit();
}

}  // namespace micc
