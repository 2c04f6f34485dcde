#include "mpi/one_sided/attached.hpp"

namespace weft::mpi {

void Attached::add(MPI_Aint begin, MPI_Aint bytes) {
  constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
  const std::uint64_t hash = static_cast<std::uint64_t>(begin) * golden;
  auto* added = new (allocate(sizeof(Area)))
      Area{begin, begin + bytes, (hash ^ hash >> 32) * golden, nullptr, nullptr};
  Area** place = &root_;
  while (*place && (*place)->priority > added->priority)
    place = added->is_below(**place) ? &(*place)->lower : &(*place)->higher;
  // What was there is split between the new area's two sides.
  Area **lower = &added->lower, **higher = &added->higher;
  for (Area* rest = std::exchange(*place, added); rest;) {
    if (rest->is_below(*added)) {
      *lower = rest;
      lower = &rest->higher;
      rest = std::exchange(rest->higher, nullptr);
    } else {
      *higher = rest;
      higher = &rest->lower;
      rest = std::exchange(rest->lower, nullptr);
    }
  }
}

bool Attached::remove(MPI_Aint begin) {
  Area** place = &root_;
  while (*place && (*place)->begin != begin)
    place = begin < (*place)->begin ? &(*place)->lower : &(*place)->higher;
  if (!*place) return false;
  // Its two sides are merged in its place.
  Area *lower = (*place)->lower, *higher = (*place)->higher;
  deallocate(*place);
  while (lower && higher) {
    if (lower->priority > higher->priority) {
      *place = lower;
      place = &lower->higher;
      lower = lower->higher;
    } else {
      *place = higher;
      place = &higher->lower;
      higher = higher->lower;
    }
  }
  *place = lower ? lower : higher;
  return true;
}

bool Attached::covers(MPI_Aint begin, MPI_Aint end) const {
  while (begin < end) {
    const Area* area = root_;
    while (area && (begin < area->begin || begin >= area->end))
      area = begin < area->begin ? area->lower : area->higher;
    if (!area) return false;
    begin = area->end;
  }
  return true;
}

}  // namespace weft::mpi
