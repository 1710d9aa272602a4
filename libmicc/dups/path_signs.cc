#include "libmicc/dups/path_signs.h"

#include <algorithm>
#include <array>

#include "libmicc/video/walk.h"

namespace micc {
namespace {

// A kind of place, and how it is known. All are folded names, and '|' parts the alternatives.
struct PlaceKind {
  std::string_view transient;
  std::string_view bound;
  std::string_view folders = {};         // shell patterns for a folder's name
  std::string_view nested_folders = {};  // and for "parent/name"
  std::string_view markers = {};         // names that the top folder of such a place holds
  std::string_view files = {};           // patterns for the file's own name
};

// Programs set their folders apart from the user's by a first character such as '.', '$', '#' or '@'.
constexpr PlaceKind kWastebasket = {
    .transient = "in a wastebasket",
    .bound = "",
    .folders =
        "[.$#@_~]*trash*|[.$#@_~]*recycle*|[.$#@_~]*deleted*|recycler|recycled|recycle?bin|recyclebin|"
        "trashbox|"
        "network trash folder|network recycle bin*|recently deleted|files_trashbin|.stversions|.debris|"
        ".syncarchive|lost+found|found.[0-9][0-9][0-9]",
    .nested_folders = "trash/files|trash/expunged|.sync/archive",
    .files = ".trashed-*|.fuse_hidden*|.nfs[0-9a-f]*|.smbdelete*"};

constexpr PlaceKind kSetAside = {.transient = "set aside by micc-tidy",
                                 .bound = "it has been set aside by micc-tidy",
                                 .markers = kJournalName};

constexpr PlaceKind kSnapshot = {
    .transient = "in a snapshot",
    .bound = "it is part of a snapshot",
    .folders =
        "[.$#@_~]*snapshot*|.zfs|.snap|.snaps|.ckpt*|@sharesnap|@gmt-*|zfs-auto-snap*|autosnap_*|timeshift-"
        "btrfs|"
        "backups.backupdb|.timemachine|.mobilebackups*|com.apple.timemachine.*|20*-*-*-*.backup|"
        "20*-*-*-*.previous|20*-*-*-*.inprogress|backintime|filehistory|"
        "system volume information|rsnapshot|hourly.[0-9]*|daily.[0-9]*|weekly.[0-9]*|monthly.[0-9]*|"
        "yearly.[0-9]*|alpha.[0-9]|beta.[0-9]|gamma.[0-9]|delta.[0-9]",
    .nested_folders = "timeshift/snapshots*|[0-9]*/snapshot",
    .markers = "rdiff-backup-data"};

constexpr PlaceKind kVersionStore = {
    .transient = "in a version store",
    .bound = "it is part of a version store",
    .folders =
        "*.git|.hg|.svn|.bzr|.jj|.pijul|_darcs|.dvc|[.$#@_~]versions|.history|files_versions|"
        ".documentrevisions-v*",
    .nested_folders = "annex/objects|lfs/objects|ostree/repo"};

constexpr PlaceKind kCache = {
    .transient = "in a cache",
    .bound = "",
    .folders =
        "[.$#@_~]*cache*|[.$#@_~]*thumb*|[.$#@_~]*transcode*|.temporaryitems|@eadir|"
        "thumbnails|thumbs|proxy|proxies|proxy?media|proxymedia|optimi[sz]ed?media|optimizedmedia|transcode|"
        "transcodes|transcoding-temp|transcoded media|render files|cacheclip|media cache*|"
        "adobe premiere pro * previews|*.prv|*.lrdata|plex versions|encoded-video|inetcache|"
        "temporary internet files",
    .nested_folders = "library/caches|var/cache|local/temp|windows/temp|resources/derivatives",
    .markers = "cachedir.tag"};

constexpr PlaceKind kDownload = {
    .transient = "an unfinished download",
    .bound = "it is an unfinished download",
    .folders = "*.download|incomplete|.incomplete|_unpack_*|.rsync-partial|.~tmp~",
    .nested_folders = "steamapps/downloading",
    .files =
        "*.part|*.partial|*.filepart|*.crdownload|*.opdownload|*.download|*.!qb|*.!ut|*.tmp|*.temp.*|"
        ".pending-*"};
// What downloaders put after the name of a file that they have not finished.
constexpr std::array<std::string_view, 5> kDownloadCompanions = {".aria2", ".part", ".ytdl", ".crdownload",
                                                                 ".lftp-pget-status"};

// macOS gives its packages an extension, which mostly ends in one of a few words.
constexpr PlaceKind kBundle = {
    .transient = "",
    .bound = "it is inside a folder that a program manages",
    .folders =
        "?*.*library|?*.*bundle|?*.*project|?*.*proj|?*.app|?*.framework|?*.theater|?*.screenflow|?*.logicx|"
        "?*.band|?*.key|?*.dra|?*.fcpxmld|?*.pvt|?*.ite|?*.itlp|iphoto library|photo booth library|imovie "
        "events*|"
        "itunes media|media.localized|avid mediafiles|omfi mediafiles|steamapps|node_modules|site-packages|"
        "program files|program files (x86)|streamingassets|plex media server",
    .nested_folders =
        "lib/jellyfin|jellyfin/metadata|jellyfin/data|lib/docker|containers/storage|lib/flatpak|"
        "usr/share|nix/store",
    .markers = "info.plist|bagit.txt|0=ocfl_object_1.0|0=ocfl_object_1.1|.immich|.ocdata|.ncdata|ascmhl"};

constexpr PlaceKind kDisc = {
    .transient = "",
    .bound = "it is part of the structure of a disc or a camera card",
    .folders =
        "video_ts|hvdvd_ts|dvd_rtav|bdmv|bdav|avchd|mpegav|xdroot|m4root|bpav|sd_video|pana_grp|?*.rdc|"
        "?*.rdm",
    .nested_folders = "contents/clips[0-9]*",
    .markers =
        "video_ts.ifo|index.bdmv|index.bdm|mediapro.xml|discmeta.xml|lastclip.txt|assetmap|assetmap.xml"};

constexpr PlaceKind kArtwork = {
    .transient = "",
    .bound = "players look for a picture of this name",
    .files = "cover.[jpw][pne]*|folder.[jpw][pne]*|front.[jpw][pne]*|albumart*.jpg"};

constexpr std::array kPlaceKinds = {&kArtwork, &kSetAside, &kWastebasket, &kSnapshot, &kVersionStore,
                                    &kCache,   &kDownload, &kBundle,      &kDisc};

constexpr std::string_view kScratchFolders =
    "tmp|temp|[.$#@_]tmp*|[.$#@_]temp|temporary|scratch|cache|caches|cached|trash|recycle|wastebasket|"
    "rubbish|deleted|deleted items|"
    "to?delete|papierkorb|corbeille|papelera|snapshot|snapshots";
// More than the names in any likely path add up to.
constexpr int kScratchLikeness = 100;

// What file managers and sync programs call a copy, in the commonest languages.
constexpr std::string_view kCopyWords =
    "copy|copies|kopie|kopia|copie|copia|cópia|копия|副本|コピー|のコピー|backup|backups|bak|bkp|sicherung|"
    "sauvegarde|dup|dupe|dupes|duplicate|duplicates|conflicted|conflict|mirror";
constexpr std::string_view kCopyEndings = "*([0-9])|*([0-9][0-9])|old|*[-_. ]old|*~";

int copyLikenessOf(const std::string& folded) {
  constexpr std::string_view kBetweenWords = " -_.,()[]#@0123456789";
  for (size_t start = folded.find_first_not_of(kBetweenWords); start != std::string::npos;) {
    const size_t end = folded.find_first_of(kBetweenWords, start);
    if (matchesAny(kCopyWords, folded.substr(start, end - start))) return 1;
    start = folded.find_first_not_of(kBetweenWords, end);
  }
  return matchesAny(kCopyEndings, folded) ? 1 : 0;
}

std::string_view lastNameOf(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// Stores name a file by a hash or a UUID, and its folder by the first digits: "3f/a2/3fa2..." or "3f/a2...".
bool isFiledByHash(std::string_view folder, std::string_view stem) {
  constexpr size_t kShortestHash = 32;
  constexpr size_t kMostFolderDigits = 3;
  const auto isHex = [](std::string_view text) {
    return text.find_first_not_of("0123456789abcdef-") == std::string_view::npos;
  };
  if (folder.empty() || folder.size() > kMostFolderDigits || !isHex(folder) || !isHex(stem)) return false;
  const size_t digits = folder.size() + stem.size();
  if (digits == kShortestHash || digits == 40 || digits == 64) return true;  // MD5, SHA-1, SHA-256
  return stem.size() >= kShortestHash &&
         (stem.starts_with(folder) || stem.substr(folder.size()).starts_with(folder));
}

bool holdsMarker(const FolderListing& folder, std::string_view markers) {
  for (size_t start = 0; start < markers.size();) {
    const std::string_view marker = markers.substr(start, markers.find('|', start) - start);
    if (!folder.named(marker).empty()) return true;
    start += marker.size() + 1;
  }
  return false;
}

void addKind(PathSigns& signs, const PlaceKind& kind) {
  if (signs.transient.empty()) signs.transient = kind.transient;
  if (signs.bound.empty()) signs.bound = kind.bound;
}

}  // namespace

void PathSigns::addFolderName(const std::string& path) {
  const std::string name = foldName(lastNameOf(path));
  const std::string nested = foldName(lastNameOf(path.substr(0, path.rfind('/')))) + '/' + name;
  for (const PlaceKind* kind : kPlaceKinds) {
    if (matchesAny(kind->folders, name) || matchesAny(kind->nested_folders, nested)) addKind(*this, *kind);
  }
  copy_likeness += copyLikenessOf(name);
  if (!matchesAny(kScratchFolders, name)) return;
  copy_likeness += kScratchLikeness;
  if (path != "/tmp") scratch_folder = path;
}

void PathSigns::addFolderNames(const std::string& path) {
  for (size_t end = 0; end < path.size();) {
    end = path.find('/', end + 1);
    addFolderName(path.substr(0, end));
  }
}

void PathSigns::addFolderContent(const FolderListing& folder) {
  for (const PlaceKind* kind : kPlaceKinds) {
    if (holdsMarker(folder, kind->markers)) addKind(*this, *kind);
  }
}

void PathSigns::addFile(const FolderListing& folder, std::string_view name) {
  const std::string folded = foldName(name);
  const std::string stem(stemOf(folded));
  for (const PlaceKind* kind : kPlaceKinds) {
    if (matchesAny(kind->files, folded)) addKind(*this, *kind);
  }
  for (const std::string_view suffix : kDownloadCompanions) {
    if (!folder.named(folded + std::string(suffix)).empty()) addKind(*this, kDownload);
  }
  // A program's library may be filed so too, and is then known already.
  if (bound.empty() && isFiledByHash(foldName(lastNameOf(folder.path())), stem))
    addKind(*this, kVersionStore);
  copy_likeness += copyLikenessOf(stem);
}

void PathSigns::addSnapshot() { addKind(*this, kSnapshot); }

}  // namespace micc
