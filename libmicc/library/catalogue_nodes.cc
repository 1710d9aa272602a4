// The tables `scattering`, `scattered` and `replicas`.
#include "libmicc/cluster/work_folder.h"
#include "libmicc/library/catalogue.h"
#include "libmicc/library/database.h"

namespace micc {

// A reader takes an older catalogue as it is.
bool Catalogue::knowsOfNodes() const {
  return database_->query("SELECT 1 FROM sqlite_master WHERE name = 'scattering'").next();
}

int Catalogue::replicas() const {
  return knowsOfNodes() ? database_->value<int>("SELECT replicas FROM scattering").value_or(0) : 0;
}

std::string Catalogue::identity() const {
  return knowsOfNodes() ? database_->value<std::string>("SELECT identity FROM scattering").value_or("") : "";
}

void Catalogue::setReplicas(int replicas) {
  if (database_->run("UPDATE scattering SET replicas = ?", replicas) == 0 && replicas > 0)
    database_->run("INSERT INTO scattering (replicas, identity) VALUES (?, ?)", replicas, randomName());
}

int64_t Catalogue::addSegment(int64_t videos, const SegmentCopies& copies) {
  const int64_t id = addSegment(videos, copies.bytes);
  database_->run("INSERT INTO scattered (segment, key) VALUES (?, ?)", id, copies.key);
  setHosts(id, copies.hosts);
  return id;
}

void Catalogue::setHosts(int64_t segment, const std::vector<std::string>& hosts) {
  database_->run("DELETE FROM replicas WHERE segment = ?", segment);
  for (const std::string& host : hosts)
    database_->run("INSERT INTO replicas (segment, host) VALUES (?, ?)", segment, host);
}

std::optional<SegmentCopies> Catalogue::copiesOf(const SegmentRow& segment) const {
  std::optional<std::string> key =
      database_->value<std::string>("SELECT key FROM scattered WHERE segment = ?", segment.id);
  if (!key) return std::nullopt;
  SegmentCopies copies{std::move(*key), segment.bytes, {}};
  Database::Rows rows =
      database_->query("SELECT host FROM replicas WHERE segment = ? ORDER BY host", segment.id);
  for (std::string host; rows.next(host);) copies.hosts.push_back(host);
  return copies;
}

}  // namespace micc
