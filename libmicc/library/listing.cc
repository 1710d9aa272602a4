#include "libmicc/library/listing.h"

namespace micc {
namespace {

VideoFacts storedFacts(const Library& library, ContentId content) {
  const std::optional<VideoId> video = library.video(content);
  return video ? library.segments()[video->index].video(video->video).entry.facts : VideoFacts();
}

}  // namespace

void listFiles(const Library& library, const Selection& selection, Output& output, TableFormat format) {
  const std::vector<NameRow> names = selectNames(library.catalogue(), selection.paths);
  TableWriter table(output, format,
                    {"path", "status", "content", "bytes", "duration", "width", "height", "cause", "label"});
  for (const NameRow& name : names) {
    const Status status = asFoundOnDisk(name).status;
    if (!selection.admits(status)) continue;
    const VideoFacts facts = storedFacts(library, name.content);
    table.row({name.path, std::string(statusName(status)), name.content, name.stamp.size,
               Decimal{facts.duration, 2}, int64_t{facts.width}, int64_t{facts.height}, name.cause,
               library.catalogue().label(name.content, name.path)});
  }
  table.finish();
}

void listIgnoredPairs(const Library& library, Output& output, TableFormat format) {
  TableWriter table(output, format, {"first", "second"});
  for (const IgnoredPair& pair : library.catalogue().ignoredPairs())
    table.row({pair.first_path, pair.second_path});
  table.finish();
}

}  // namespace micc
