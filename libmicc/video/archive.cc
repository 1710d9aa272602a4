#include "libmicc/video/archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <clocale>
#include <unordered_map>
#include <utility>

#include "libmicc/io/text.h"
#include "libmicc/video/file_kind.h"

namespace micc {
namespace {

// A read after a jump is mostly for one header. Reads that follow each other grow to the larger size.
constexpr size_t kFirstArchiveRead = 2 << 10;
constexpr size_t kLargestArchiveRead = 256 << 10;

// libarchive converts names to the character set of the locale, and drops those that do not fit.
class Utf8Names {
 public:
  Utf8Names() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    before_ = uselocale(utf8);
  }
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() { uselocale(before_); }

 private:
  locale_t before_;
};

class ArchiveLister {
 public:
  explicit ArchiveLister(std::string path) : path_(std::move(path)) {}

  ArchiveListing list() {
    try {
      ArchiveReader reader(path_);
      while (reader.next()) {
        take(reader);
        if (const std::string limit = passedLimit(reader); !limit.empty())
          return {{}, FileError(path_, limit)};
      }
      if (reader.skippedDamage()) listing_.fault.emplace(path_, "part of the archive is damaged");
    } catch (const FileError& error) {
      listing_.fault = error;
    }
    std::erase_if(listing_.members, [](const ArchiveMember& member) { return member.name.empty(); });
    return std::move(listing_);
  }

 private:
  void take(ArchiveReader& reader) {
    std::optional<ArchiveMember> member = reader.describe();
    if (!member) return;
    if (const auto target = numbers_.find(reader.linkTarget().value_or("")); target != numbers_.end()) {
      ArchiveMember linked = listing_.members[target->second];
      linked.name = std::move(member->name);
      member = std::move(linked);
    }
    unpacked_bytes_ += static_cast<double>(member->size);
    if (member->offset) member->size = std::clamp<int64_t>(reader.size() - *member->offset, 0, member->size);
    if (member->name.empty()) return;
    if (hasArchiveName(member->name) && !listing_.fault)
      listing_.fault.emplace(path_, "an archive inside an archive is not read, such as " + member->name);
    const auto [place, is_new] = numbers_.try_emplace(member->name, listing_.members.size());
    if (!is_new) listing_.members[std::exchange(place->second, listing_.members.size())].name.clear();
    listing_.members.push_back(std::move(*member));
  }

  // A header is enough, so nothing of a bomb is unpacked.
  std::string passedLimit(const ArchiveReader& reader) const {
    if (reader.entry() >= kMostArchiveMembers)
      return fmt::format("too many members: the limit is {}", kMostArchiveMembers);
    const auto most = static_cast<double>(std::max(kFreeExpansionBytes, kMostExpansion * reader.size()));
    if (std::max(unpacked_bytes_, static_cast<double>(reader.bytesPassed())) <= most) return {};
    return fmt::format("unpacks to too much: the limit is {} times its size, or {} MB if that is more",
                       kMostExpansion, kFreeExpansionBytes / 1'000'000);
  }

  std::string path_;
  ArchiveListing listing_;
  std::unordered_map<std::string, size_t> numbers_;
  double unpacked_bytes_ = 0;
};

}  // namespace

bool hasArchiveName(std::string_view path) {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {".tar", ".zip", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".tar.zst", ".tzst"});
  return std::ranges::any_of(kEndings, [&](std::string_view ending) {
    return path.size() > ending.size() &&
           strncasecmp(&path[path.size() - ending.size()], ending.data(), ending.size()) == 0;
  });
}

bool hasArchiveSignature(std::string_view head) {
  constexpr size_t kTarMagicOffset = 257;
  constexpr auto kStarts =
      std::to_array<std::string_view>({"PK\3\4", "\x1f\x8b\x08", "BZh", "\3757zXZ", "\x28\xb5\x2f\xfd"});
  return head.substr(std::min(head.size(), kTarMagicOffset)).starts_with("ustar") ||
         std::ranges::any_of(kStarts, [&](std::string_view start) { return head.starts_with(start); });
}

std::string plainMemberName(std::string_view name) {
  std::string plain;
  while (!name.empty()) {
    const std::string_view part = name.substr(0, name.find('/'));
    name.remove_prefix(std::min(name.size(), part.size() + 1));
    if (!part.empty() && part != "." && part != "..") plain.append(plain.empty() ? "" : "/").append(part);
  }
  return plain;
}

ArchiveListing listArchive(const std::string& path) { return ArchiveLister(path).list(); }

// Only filters that libarchive has built in are named, so it starts no program.
ArchiveReader::ArchiveReader(const std::string& path)
    : input_(path),
      size_(static_cast<int64_t>(input_.size())),
      reader_(archive_read_new(), archive_read_free) {
  archive* reader = reader_.get();
  if (!reader) throw std::bad_alloc();
  for (const auto support : {archive_read_support_format_tar, archive_read_support_format_zip_seekable,
                             archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd})
    support(reader);
  archive_read_set_seek_callback(reader, seekBytes);
  if (archive_read_open2(reader, this, nullptr, readBytes, skipBytes, nullptr) < ARCHIVE_WARN)
    fail("not a tar or zip archive, or cut short");
}

ArchiveReader::~ArchiveReader() = default;

ssize_t ArchiveReader::readBytes(archive* reader, void* self, const void** bytes) {
  ArchiveReader& own = *static_cast<ArchiveReader*>(self);
  try {
    own.buffer_.resize(std::clamp(2 * own.buffer_.size(), kFirstArchiveRead, kLargestArchiveRead));
    const auto length = static_cast<ssize_t>(own.input_.readAt(own.position_, own.buffer_));
    own.position_ += length;
    *bytes = own.buffer_.data();
    return length;
  } catch (const FileError& error) {
    own.read_error_ = error;
    archive_set_error(reader, error.systemCode(), "cannot read");
    return ARCHIVE_FATAL;
  }
}

int64_t ArchiveReader::seekBytes(archive*, void* self, int64_t offset, int whence) {
  ArchiveReader& own = *static_cast<ArchiveReader*>(self);
  const int64_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? own.position_ : own.size_;
  own.position_ = origin + std::clamp(offset, -origin, own.size_ - origin);
  own.buffer_.clear();
  return own.position_;
}

int64_t ArchiveReader::skipBytes(archive* reader, void* self, int64_t count) {
  const int64_t before = static_cast<ArchiveReader*>(self)->position_;
  return seekBytes(reader, self, count, SEEK_CUR) - before;
}

void ArchiveReader::fail(const std::string& what) const {
  if (read_error_) throw FileError(*read_error_);
  if (archive_errno(reader_.get()) == ENOMEM) throw std::bad_alloc();
  const char* cause = number_ < 0 ? nullptr : archive_error_string(reader_.get());
  throw FileError(input_.name(), cause && *cause ? fmt::format("{} ({})", what, trimmed(cause)) : what);
}

bool ArchiveReader::next() {
  const Utf8Names names;
  int status = archive_read_next_header(reader_.get(), &entry_);
  for (; status == ARCHIVE_RETRY && bytesPassed() <= kMostExpansion * size_; skipped_damage_ = true)
    status = archive_read_next_header(reader_.get(), &entry_);
  if (status == ARCHIVE_EOF) return false;
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN) fail("the archive is damaged or cut short");
  ++number_;
  return true;
}

int64_t ArchiveReader::bytesPassed() const { return archive_filter_bytes(reader_.get(), 0); }

std::optional<std::string> ArchiveReader::linkTarget() const {
  const Utf8Names names;
  const char* target = archive_entry_hardlink(entry_);
  return target ? std::optional(plainMemberName(target)) : std::nullopt;
}

std::optional<ArchiveMember> ArchiveReader::describe() {
  if (archive_entry_filetype(entry_) != AE_IFREG && !linkTarget()) return std::nullopt;
  const Utf8Names names;
  const char* name = archive_entry_pathname(entry_);
  skipped_damage_ |= name == nullptr;
  ArchiveMember member{plainMemberName(name ? name : ""), std::max<int64_t>(0, archive_entry_size(entry_)),
                       std::nullopt, number_};
  archive* reader = reader_.get();
  const bool zip = (archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
  const bool encrypted = archive_entry_is_encrypted(entry_) != 0;
  const bool stored = !zip || std::string_view(archive_format_name(reader)).ends_with("(uncompressed)");
  if (stored && !encrypted && archive_filter_count(reader) == 1 && archive_entry_sparse_count(entry_) == 0)
    member.offset = bytesPassed();
  if (kindOfName(member.name) != NameKind::kUnclear || encrypted || member.size < kLeastUnclearBytes)
    return member;
  std::string head(kSignatureBytes, '\0');
  head.resize(read(head));
  for (const MediumName& medium : kMediumNames) {
    Media alone{.video = false};
    alone.*medium.taken = true;
    member.signature.*medium.taken = startsLike(alone, head);
  }
  return member;
}

size_t ArchiveReader::read(std::span<char> buffer) {
  const ssize_t length = archive_read_data(reader_.get(), buffer.data(), buffer.size());
  if (length < 0) fail("cannot be unpacked");
  return length;
}

void ArchiveReader::unpack(const ArchiveMember& member, ScratchFile& copy) {
  std::string part(kLargestArchiveRead, '\0');
  int64_t left = member.size;
  while (const size_t length = read(part)) {
    left -= static_cast<int64_t>(length);
    if (left < 0) throw FileError(input_.name(), "unpacks to more than the archive says");
    copy.append({part.data(), length});
  }
}

}  // namespace micc
