#include "mpi/datatype/buffer.hpp"

namespace weft::mpi {

void Buffer::check_further(Buffer buffer) {
  if (!buffer.type->committed) fail(MPI_ERR_TYPE, "the datatype has not been committed");
  if (buffer.bytes() == 0) return;
  if (buffer.base == MPI_IN_PLACE) fail(MPI_ERR_BUFFER, "MPI_IN_PLACE is not allowed here");
  // With MPI_BOTTOM, which is null too, the type holds addresses.
  if (buffer.type->true_lb == 0) fail(MPI_ERR_BUFFER, "the buffer is null");
}

std::uint64_t Buffer::mixed_signature() const { return (type->signature * to_size(count)).code(); }

void Buffer::pack(char* to) const {
  for_each_run(*type, count, bytes(), [&](MPI_Aint offset, std::size_t run) {
    copy_bytes(to, base + offset, run);
    to += run;
  });
}

void Buffer::unpack(const char* from, std::size_t length) const {
  for_each_run(*type, count, length, [&](MPI_Aint offset, std::size_t run) {
    copy_bytes(base + offset, from, run);
    from += run;
  });
}

int type_mismatch(Storage sent, Storage expected) {
  const char* setting = std::getenv("WEFT_MPI_CHECK_TYPES");
  if (setting && std::strcmp(setting, "0") == 0) return MPI_SUCCESS;
  static constexpr const char* names[] = {
      "nothing",         "bytes",           "a mixture of types", "characters or 1-byte integers",
      "2-byte integers", "4-byte integers", "8-byte integers",    "16-byte integers",
      "4-byte reals",    "8-byte reals",    "16-byte reals"};
  return describe(MPI_ERR_TYPE, "the types do not match: sent as %s, received as %s",
                  names[static_cast<int>(sent)],
                  sent == expected ? "another mixture" : names[static_cast<int>(expected)]);
}

int check_unusual_arrival(const Buffer& buffer, std::uint64_t signature, std::size_t bytes) {
  if (bytes > buffer.bytes()) {
    return describe(MPI_ERR_TRUNCATE, "%zu bytes were sent, and the buffer holds %zu", bytes,
                    buffer.bytes());
  }
  const auto sent = static_cast<Storage>(signature);
  const Storage expected = buffer.type->signature.storage;

  if (bytes == 0 || sent == Storage::raw || expected == Storage::raw) return MPI_SUCCESS;
  const Prefix filled = prefix_of_bytes(*buffer.type, static_cast<MPI_Aint>(bytes));
  if (to_size(filled.bytes) == bytes && filled.signature.code() == signature) return MPI_SUCCESS;
  return type_mismatch(sent, expected);
}

void Packed::hold(Use use) {
  buffer_.type->retain();
  held_ = true;
  copied_ = use == Use::snapshot || !is_one_run(*buffer_.type, buffer_.count);
  data_ = copied_ ? allocate(buffer_.bytes()) : buffer_.base + buffer_.type->true_lb;
  if (copied_ && use != Use::writing) buffer_.pack(data_);
}

void Packed::let_go() {
  if (copied_) deallocate(data_);
  buffer_.type->release();
  held_ = copied_ = false;
}

void Packed::deliver_and_free(std::size_t length) {
  deliver(length);
  deallocate(data_);
  copied_ = false;
}

void copy(const Buffer& from, const Buffer& to) {
  if (const int error = check_arrival(to, from.signature(), from.bytes())) defer(error);
  if (is_one_run(*to.type, to.count) && from.bytes() <= to.bytes())
    return from.pack(to.base + to.type->true_lb);
  to.unpack(Packed::reading(from).data(), from.bytes());
}

}  // namespace weft::mpi
