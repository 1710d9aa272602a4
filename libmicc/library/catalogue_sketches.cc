// The rows of `contents` that a quick pass has made, and what becomes of them.
#include "libmicc/library/catalogue.h"
#include "libmicc/library/database.h"
#include "libmicc/library/sketch.h"

namespace micc {

std::vector<ContentId> Catalogue::sketches() const {
  std::vector<ContentId> ids;
  Database::Rows rows =
      database_->query("SELECT id FROM contents WHERE status = 0 AND cause != '' ORDER BY id");
  for (ContentId id = 0; rows.next(id);) ids.push_back(id);
  return ids;
}

std::vector<ContentId> Catalogue::unhashedContents(int64_t size, uint64_t sample) const {
  std::vector<ContentId> ids;
  Database::Rows rows =
      database_->query("SELECT id FROM contents WHERE size = ? AND sample = ?", size, sample);
  for (ContentId id = 0; rows.next(id);) ids.push_back(id);
  std::erase_if(ids, [&](ContentId id) { return !isStandIn(content(id).value().digest.hash); });
  return ids;
}

void Catalogue::setHash(ContentId id, const ContentHash& hash) {
  const ContentHash before = content(id).value().digest.hash;
  for (const char* update : {
           "UPDATE OR REPLACE ignored SET low_hash = min(?2, iif(high_hash = ?1, ?2, high_hash)),"
           " high_hash = max(?2, iif(high_hash = ?1, ?2, high_hash)) WHERE low_hash = ?1",
           "UPDATE OR REPLACE ignored SET low_hash = min(?2, low_hash), high_hash = max(?2, low_hash)"
           " WHERE high_hash = ?1",
           "UPDATE OR REPLACE chosen SET hash = ?2 WHERE hash = ?1",
       }) {
    database_->run(update, Blob{asBytes(before)}, Blob{asBytes(hash)});
  }
  database_->run("UPDATE contents SET hash = ? WHERE id = ?", Blob{asBytes(hash)}, id);
}

void Catalogue::fillIn(ContentId id, const ContentRow& content) {
  setHash(id, content.digest.hash);
  moveContent(id, content.segment, content.video);
  database_->run("UPDATE contents SET status = ?, cause = ? WHERE id = ?", content.status, content.cause, id);
  database_->run("UPDATE files SET status = ?, cause = ? WHERE content = ?", content.status, content.cause,
                 id);
}

}  // namespace micc
