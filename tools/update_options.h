// The options of the tools that index into a library.
#pragma once

#include "libmicc/library/update.h"
#include "tools/cluster_options.h"
#include "tools/decoder_option.h"
#include "tools/device_options.h"
#include "tools/feature_options.h"
#include "tools/input_options.h"
#include "tools/media_option.h"

namespace micc {

class UpdateArguments {
 public:
  explicit UpdateArguments(Command& command, const std::string& summary_help = kNodeSummaryHelp)
      : command_(command), media_(command), decoder_(command) {
    command.takeWorkLimits();
    command.flag("--quick", options_.quick,
                 "Look at a few frames, for a first answer; a later run does the rest");
    command.texts("--exclude", options_.walk.exclude, "PATTERN",
                  "Pass over matching files and folders; may be repeated");
    takeArchivesOption(command, options_.walk);
    command.flag("--no-wait", no_wait_, "Fail if another process is changing the library");
    takeDeviceOptions(command, options_.device);
    command.text("--vocabulary", options_.settings.vocabulary, "FILE",
                 "For a new library, in place of the built-in one");
    command.number("--interval", settings_.keyframes.interval, 0.01, 3600, "Seconds between keyframes");
    command.flag("--no-sound", no_sound_, "For a new library: leave the sound out");
    takeFeatureOptions(command, settings_.features);
    takeClusterOptions(command, options_.cluster, summary_help);
    command.flag("--scatter", scatter_, "Keep the library's segments on the nodes from now on");
  }
  UpdateArguments(const UpdateArguments&) = delete;
  UpdateArguments& operator=(const UpdateArguments&) = delete;

  // Once, when the command runs.
  UpdateOptions options() const {
    useNodes(options_.cluster);
    UpdateOptions options = options_;
    if (scatter_) options.scatter = command_.given("--replicas") ? options.cluster.replicas : 0;
    options.walk.media = media_.media();
    options.limits = decoder_.apply();
    options.if_locked = no_wait_ ? IfLocked::kFail : IfLocked::kWait;
    options.settings.choose = [this](FeatureSettings& chosen) {
      if (no_sound_) chosen.sound = false;
      if (command_.given("--interval")) chosen.keyframes.interval = settings_.keyframes.interval;
      if (command_.given("--detector")) chosen.features.detector = settings_.features.detector;
      if (command_.given("--descriptor")) chosen.features.descriptor = settings_.features.descriptor;
      if (command_.given("--max-features")) chosen.features.max_features = settings_.features.max_features;
    };
    return options;
  }

 private:
  const Command& command_;
  MediaOption media_;
  DecoderOption decoder_;
  UpdateOptions options_;
  FeatureSettings settings_;
  bool no_wait_ = false;
  bool no_sound_ = false;
  bool scatter_ = false;
};

}  // namespace micc
