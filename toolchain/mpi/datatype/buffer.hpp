// The program's data, and its packed form, which is all that messages and algorithms see.
#pragma once

#include "mpi/datatype/datatype.hpp"

namespace weft::mpi {

struct Buffer {
  char* base = nullptr;
  MPI_Aint count = 0;
  const Datatype* type = &predefined_type(MPI_BYTE);

  /// From the arguments of a call.
  static Buffer checked(const void* base, MPI_Aint count, MPI_Datatype handle) {
    check_not_negative(count, MPI_ERR_COUNT, "the count");
    if (count == 0 && handle == MPI_DATATYPE_NULL) return {};
    const Buffer buffer{static_cast<char*>(const_cast<void*>(base)), count,
                        &Datatype::find(handle)};
    if (!base || base == MPI_IN_PLACE || !buffer.type->committed) [[unlikely]]
      buffer.check_further();
    return buffer;
  }

  std::size_t bytes() const { return to_size(count * type->size); }

  /// Signature::code of the data.
  std::uint64_t signature() const {
    const Storage storage = type->signature.storage;
    return storage == Storage::mixed ? mixed_signature() : static_cast<std::uint64_t>(storage);
  }

  void pack(char* to) const;
  /// Fills the first `length` bytes of the data.
  void unpack(const char* from, std::size_t length) const;

 private:
  [[gnu::cold]] void check_further() const;
  std::uint64_t mixed_signature() const;
};

/// The error, if any, when `bytes` of data with this signature arrive for `buffer`.
int check_arrival(const Buffer& buffer, std::uint64_t signature, std::size_t bytes);

/// The error for data that is stored as `sent` and read as `expected`, unless checks are off.
[[gnu::cold]] int type_mismatch(Storage sent, Storage expected);

/// Copies as a message to oneself would, and defers any error.
void copy(const Buffer& from, const Buffer& to);

/// A buffer's data as one run of bytes: the buffer itself where it is such a run, else a copy.
class Packed {
 public:
  Packed() = default;
  Packed(Packed&& other) noexcept { *this = std::move(other); }
  Packed& operator=(Packed&& other) noexcept {
    buffer_ = other.buffer_;
    data_ = other.data_;
    std::swap(type_, other.type_);
    std::swap(owned_, other.owned_);
    return *this;
  }
  ~Packed() {
    if (owned_) std::free(owned_);
  }

  static Packed reading(const Buffer& buffer) {
    Packed packed(buffer, false);
    if (packed.owned_) buffer.pack(packed.data_);
    return packed;
  }
  /// Always a copy, so that the buffer may change.
  static Packed snapshot(const Buffer& buffer) {
    Packed packed(buffer, true);
    buffer.pack(packed.data_);
    return packed;
  }
  /// Room for the data. `deliver` then puts it in the buffer.
  static Packed writing(const Buffer& buffer) { return {buffer, false}; }

  void deliver(std::size_t length) const {
    if (owned_) buffer_.unpack(data_, length);
  }
  void deliver() const { deliver(bytes()); }

  char* data() const { return data_; }
  std::size_t bytes() const { return buffer_.bytes(); }
  const Buffer& buffer() const { return buffer_; }

 private:
  Packed(const Buffer& buffer, bool must_copy) : buffer_(buffer), type_(*buffer.type) {
    if (must_copy || !is_one_run(*buffer.type, buffer.count)) owned_ = allocate(buffer.bytes());
    data_ = owned_ ? owned_ : buffer.base + buffer.type->true_lb;
  }

  Buffer buffer_;
  Ref<const Datatype> type_;  // The program may free it while we work.
  char* data_ = nullptr;
  char* owned_ = nullptr;
};

}  // namespace weft::mpi
