#include "libmicc/io/spool.h"

namespace micc {

void Spool::append(std::string_view record) {
  if (!file_ && record.size() <= room_) {
    room_ -= record.size();
    held_.emplace_back(record);
    return;
  }
  if (!file_) file_ = std::make_shared<ScratchFile>();
  spilt_.push_back(file_->append(record));
}

std::string Spool::at(size_t number) const {
  return number < held_.size() ? held_[number] : file_->read(spilt_.at(number - held_.size()));
}

}  // namespace micc
