#include "libmicc/library/joined_libraries.h"

#include <algorithm>

#include "libmicc/io/error.h"

namespace micc {

JoinedLibraries::JoinedLibraries(const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    const Library& library = libraries_.emplace_back(folder);
    if (library.catalogue().settings().vocabulary != first().catalogue().settings().vocabulary)
      throw FileError(folder, "made with another vocabulary than " + folders[0]);
    requireComparable(folder, library.settings(), first().settings());
    first_segments_.push_back(segments_.size());
    for (uint32_t segment = 0; segment < library.segments().size(); ++segment) {
      segments_.push_back(library.segments()[segment]);
      homes_.push_back({libraries_.size() - 1, segment});
    }
  }
}

void JoinedLibraries::forEachHolder(VideoId video, const std::string& path,
                                    const std::function<void(size_t, ContentId)>& take) const {
  const auto [home, segment] = homes_[video.index];
  const ContentId own = libraries_[home].content({segment, video.video}).value_or(kNoContent);
  if (libraries_.size() == 1) return take(home, own);
  const ContentRow bytes = libraries_[home].catalogue().content(own).value_or(ContentRow());
  for (size_t number = 0; number < libraries_.size(); ++number) {
    const Catalogue& catalogue = libraries_[number].catalogue();
    const std::optional<NameRow> name = catalogue.name(path);
    if (name && name->content == catalogue.findContent(bytes.size, bytes.digest)) take(number, name->content);
  }
}

std::vector<std::string> JoinedLibraries::paths(VideoId video, const std::string& query_path) const {
  const Home home = homes_[video.index];
  std::vector<std::string> found;
  for (LibraryFile& file : libraries_[home.library].references({home.segment, video.video}, query_path)) {
    bool earlier = false;
    forEachHolder(video, file.path, [&](size_t library, ContentId) { earlier |= library < home.library; });
    if (!earlier) found.push_back(std::move(file.path));
  }
  return found;
}

std::string JoinedLibraries::label(VideoId video, const std::string& path) const {
  std::string found;
  forEachHolder(video, path, [&](size_t library, ContentId content) {
    if (found.empty()) found = libraries_[library].catalogue().label(content, path);
  });
  return found;
}

std::vector<VideoId> JoinedLibraries::unreported() const {
  std::vector<VideoId> videos = first().forgottenVideos();
  for (VideoId id{static_cast<uint32_t>(first().segments().size()), 0}; id.index < segments_.size();
       ++id.index) {
    const auto [library, segment] = homes_[id.index];
    for (id.video = 0; id.video < segments_[id.index].videoCount(); ++id.video) {
      const std::optional<ContentId> content = libraries_[library].content({segment, id.video});
      const ContentRow bytes =
          libraries_[library].catalogue().content(content.value_or(kNoContent)).value_or(ContentRow());
      const bool may_be_known =
          std::any_of(libraries_.begin(), libraries_.begin() + static_cast<ptrdiff_t>(library),
                      [&](const Library& earlier) {
                        return earlier.catalogue().findContent(bytes.size, bytes.digest).has_value();
                      });
      if (!content || (may_be_known && paths(id, "").empty())) videos.push_back(id);
    }
  }
  return videos;
}

std::vector<VideoId> JoinedLibraries::hiddenFrom(const std::string& query_path) const {
  std::vector<VideoId> videos;
  for (size_t number = 0; number < libraries_.size(); ++number) {
    const Library& library = libraries_[number];
    std::vector<ContentId> suspects;
    if (const std::optional<NameRow> name = library.catalogue().name(libraryPath(query_path)))
      suspects.push_back(name->content);
    if (const std::optional<ContentId> query = library.contentAt(query_path)) {
      for (const auto& [own, other] : library.catalogue().ignoredContents()) {
        if (own == *query) suspects.push_back(other);
      }
    }
    for (const ContentId content : suspects) {
      std::optional<VideoId> video = library.video(content);
      if (!video) continue;
      video->index += first_segments_[number];
      if (paths(*video, query_path).empty()) videos.push_back(*video);
    }
  }
  return videos;
}

}  // namespace micc
