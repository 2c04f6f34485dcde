#include "mpi/one_sided/target.hpp"

#include <utility>

#include "messaging/messaging.hpp"

namespace weft::mpi {

bool Target::admit(bool alone) {
  // Orders that a busy rank leaves in the network would hold up those for others.
  const int most_unanswered = messaging::receives_while_computing() ? 16 : 3;
  if (is_closed_ || unanswered_ == most_unanswered) return false;
  ++unanswered_;
  is_closed_ = alone;
  return true;
}

void Target::open() {
  is_closed_ = false;
  admit_waiting();
}

void Target::end_turn(bool alone) {
  --unanswered_;
  if (alone) is_closed_ = false;
  admit_waiting();
}

void Target::admit_waiting() {
  if (std::exchange(is_admitting_, true)) return;  // An order that is resumed may end at once.
  while (!waiting_.empty() && admit(waiting_.front()->alone_)) waiting_.pop().order_.resume();
  is_admitting_ = false;
}

}  // namespace weft::mpi
