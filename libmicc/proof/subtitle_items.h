// Subtitles as items. Text is known by its words and times, so that it is found in another format.
#pragma once

#include "libmicc/proof/items.h"
#include "libmicc/video/content_reader.h"

namespace micc {

constexpr std::string_view kSubtitleStyles = "styles or positions for its subtitles";

void addSubtitleSettings(const TrackDescription& track, Items& items);
void addSubtitle(const ContentPacket& packet, const std::string& language, Items& items);

}  // namespace micc
