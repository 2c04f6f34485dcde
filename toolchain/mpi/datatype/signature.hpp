// Type signatures: the sequence of basic types in some data, whatever its layout.
#pragma once

#include <cstdint>

namespace weft::mpi {

/// How a basic type is stored. Types that are stored alike match, as MPI_LONG and MPI_UINT64_T do,
/// because programs that mix them work under every other MPI.
enum class Storage : std::uint8_t {
  none,   ///< No data.
  raw,    ///< Contains MPI_BYTE or MPI_PACKED, and so matches anything.
  mixed,  ///< More than one of the following.
  integer1,
  integer2,
  integer4,
  integer8,
  integer16,
  real4,
  real8,
  real16,
};

/// A polynomial hash of the sequence, so that equal sequences agree however they were built.
struct Signature {
  Storage storage = Storage::none;
  std::uint32_t hash = 0;
  std::uint32_t scale = 1;     ///< The base to the power of the sequence's length.
  std::uint64_t elements = 0;  ///< As MPI_Get_elements counts them.

  static constexpr Signature of(Storage storage) {
    constexpr std::uint32_t base = 2654435761;
    return {storage, static_cast<std::uint32_t>(storage), base, 1};
  }

  constexpr Signature operator+(const Signature& next) const {
    Storage both = Storage::mixed;
    if (storage == Storage::none || storage == next.storage || next.storage == Storage::raw) {
      both = next.storage;
    } else if (next.storage == Storage::none || storage == Storage::raw) {
      both = storage;
    }
    return {both, hash * next.scale + next.hash, scale * next.scale, elements + next.elements};
  }

  constexpr Signature operator*(std::uint64_t count) const {
    Signature result;
    for (Signature power = *this; count != 0; count /= 2, power = power + power) {
      if (count % 2 != 0) result = result + power;
    }
    return result;
  }

  /// The 40 bits that travel with a message.
  constexpr std::uint64_t code() const {
    return std::uint64_t{storage == Storage::mixed ? hash : 0} << 8 |
           static_cast<unsigned>(storage);
  }
};

}  // namespace weft::mpi
