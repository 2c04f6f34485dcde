// File and console calls, which go to the host through the service port.
#include <asm/errno.h>
#include <asm/unistd.h>

#include <algorithm>
#include <string_view>

#include "kernel/kernel.hpp"

namespace weft::kernel {
namespace {

constexpr std::uint64_t longest_path = 4096, stat_bytes = 128, most_io_vectors = 1024;
constexpr std::uint64_t most_bytes = WEFT_MOST_SERVICE_BYTES;

/// One call to the host. The first thing that is wrong with its arguments becomes its result.
class HostCall {
 public:
  HostCall(weft_service service, const std::uint64_t* a) {
    call_.service = service;
    for (std::int64_t& argument : call_.arguments) argument = static_cast<std::int64_t>(*a++);
  }

  HostCall& path(Address text) {
    std::uint64_t length = 0;
    while (length < longest_path && readable(text, length + 1) &&
           reinterpret_cast<const char*>(text)[length] != '\0')
      ++length;
    if (length == longest_path) error_ = -ENAMETOOLONG;
    if (!readable(text, length + 1)) error_ = -EFAULT;
    return input(text, length);
  }

  HostCall& input(Address address, std::uint64_t bytes) {
    if (!readable(address, bytes)) error_ = -EFAULT;
    call_.input[inputs_++] = {address, bytes};
    return *this;
  }

  HostCall& output(Address address, std::uint64_t bytes) {
    call_.output = {address, std::min(bytes, most_bytes)};
    if (!writable(address, call_.output.bytes)) error_ = -EFAULT;
    return *this;
  }

  long make() {
    if (error_ != 0) return error_;
    weft_write(WEFT_SERVICE_CALL, reinterpret_cast<Address>(&call_));
    sleep_until(WEFT_ON_SERVICE_DONE);
    return call_.result;
  }

 private:
  weft_service_call call_{};
  unsigned inputs_ = 0;
  long error_ = 0;
};

/// Adds one step's result to a running total. Returns whether to go on.
bool accumulate(long& total, long result, std::uint64_t asked) {
  total = result >= 0 ? total + result : total > 0 ? total : result;
  return static_cast<std::uint64_t>(result) == asked;
}

/// read, write, pread or pwrite, in as many pieces as it takes.
long transfer(weft_service service, std::uint64_t file, Address address, std::uint64_t bytes,
              std::uint64_t offset) {
  const bool writing = service == WEFT_WRITE || service == WEFT_PWRITE;
  for (long total = 0;;) {
    const auto done = static_cast<std::uint64_t>(total);
    const std::uint64_t piece = std::min(bytes - done, most_bytes);
    const std::uint64_t arguments[] = {file, 0, piece, offset + done, 0};
    HostCall call(service, arguments);
    const long result =
        (writing ? call.input(address + done, piece) : call.output(address + done, piece)).make();
    if (!accumulate(total, result, piece) || done + piece == bytes) return total;
  }
}

long transfer_vector(weft_service service, std::uint64_t file, Address vector,
                     std::uint64_t count) {
  if (count > most_io_vectors) return -EINVAL;
  if (!readable(vector, count * sizeof(weft_buffer))) return -EFAULT;
  long total = 0;
  for (std::uint64_t index = 0; index < count; ++index) {
    const weft_buffer part = reinterpret_cast<const weft_buffer*>(vector)[index];
    if (part.bytes != 0 &&
        !accumulate(total, transfer(service, file, part.address, part.bytes, 0), part.bytes))
      break;
  }
  return total;
}

/// The C library asks for this at start-up, so it is answered here and costs no trip to the host.
long read_link(const std::uint64_t* a) {
  constexpr std::string_view self{"/proc/self/exe", sizeof "/proc/self/exe"}, program = "/program";
  const auto* path = reinterpret_cast<const char*>(a[1]);
  if (readable(a[1], self.size()) &&
      std::mismatch(self.begin(), self.end(), path).first == self.end()) {
    const std::size_t bytes = std::min<std::size_t>(program.size(), a[3]);
    return copy_out(a[2], program.data(), bytes) == 0 ? static_cast<long>(bytes) : -EFAULT;
  }
  // The host follows links itself, so to the program nothing is one.
  const std::uint64_t exists[] = {a[0], 0, 0, 0, 0};
  const long result = HostCall(WEFT_FACCESSAT, exists).path(a[1]).make();
  return result == 0 ? -EINVAL : result;
}

}  // namespace

long read_file_at(long file, Address to, std::uint64_t bytes, std::uint64_t offset) {
  return transfer(WEFT_PREAD, static_cast<std::uint64_t>(file), to, bytes, offset);
}

Result file_call(long number, const std::uint64_t* a) {
  const auto service = static_cast<weft_service>(number);
  switch (number) {
    case WEFT_READ:
    case WEFT_WRITE:
    case WEFT_PREAD:
    case WEFT_PWRITE:
      return transfer(service, a[0], a[1], a[2], a[3]);
    case __NR_readv:
      return transfer_vector(WEFT_READ, a[0], a[1], a[2]);
    case __NR_writev:
      return transfer_vector(WEFT_WRITE, a[0], a[1], a[2]);
    case WEFT_CLOSE:
    case WEFT_DUP:
    case WEFT_DUP3:
    case WEFT_FCNTL:
    case WEFT_FSYNC:
    case WEFT_FTRUNCATE:
    case WEFT_LSEEK:
      return HostCall(service, a).make();
    case __NR_fdatasync:
      return HostCall(WEFT_FSYNC, a).make();
    case WEFT_OPENAT:
    case WEFT_MKDIRAT:
    case WEFT_UNLINKAT:
    case WEFT_FACCESSAT:
      return HostCall(service, a).path(a[1]).make();
    case WEFT_CHDIR:
      return HostCall(service, a).path(a[0]).make();
    case WEFT_RENAMEAT2:
      return HostCall(service, a).path(a[1]).path(a[3]).make();
    case WEFT_FSTATAT:
      return HostCall(service, a).path(a[1]).output(a[2], stat_bytes).make();
    case WEFT_FSTAT:
      return HostCall(service, a).output(a[1], stat_bytes).make();
    case WEFT_GETDENTS:
      return HostCall(service, a).output(a[1], a[2]).make();
    case WEFT_GETCWD:
      return HostCall(service, a).output(a[0], a[1]).make();
    case __NR_readlinkat:
      return read_link(a);
    case __NR_ioctl:
      return -ENOTTY;
    default:
      return {};
  }
}

}  // namespace weft::kernel
