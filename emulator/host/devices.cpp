// The standard streams, and the other files under /dev.
#include <algorithm>

#include "host/call_error.hpp"
#include "host/open_file.hpp"

namespace weft::host {
namespace {

class StandardStream final : public OpenFile {
 public:
  StandardStream(Device device, Console& console, std::uint32_t node)
      : OpenFile(device == Device::input ? open_flag::read_only : open_flag::write_only),
        device_(device),
        node_(node),
        console_(console) {}

  FileFacts facts() const override { return facts_of(device_); }
  bool seekable() const override { return false; }
  std::size_t read(std::span<std::byte> into, std::uint64_t /*position*/) override {
    return console_.read(node_, into);
  }
  std::size_t write(std::span<const std::byte> from, std::uint64_t /*position*/) override {
    console_.write(node_, device_ == Device::output ? Stream::output : Stream::error,
                   {reinterpret_cast<const char*>(from.data()), from.size()});
    return from.size();
  }

 private:
  Device device_;
  std::uint32_t node_;
  Console& console_;
};

class MemoryDevice final : public OpenFile {
 public:
  MemoryDevice(Device device, int open_flags, sim::Random random)
      : OpenFile(open_flags), device_(device), random_(random) {}

  FileFacts facts() const override { return facts_of(device_); }
  bool maps_as_zeros() const override { return device_ == Device::zero; }
  std::size_t read(std::span<std::byte> into, std::uint64_t /*position*/) override {
    if (device_ == Device::null) return 0;
    std::ranges::generate(into, [this] {
      return static_cast<std::byte>(device_ == Device::random ? random_.next() : 0);
    });
    return into.size();
  }
  std::size_t write(std::span<const std::byte> from, std::uint64_t /*position*/) override {
    if (device_ == Device::full) throw CallError{ENOSPC};
    return from.size();
  }

 private:
  Device device_;
  sim::Random random_;
};

}  // namespace

FileFacts facts_of(Device device) {
  // The C library writes each line to a terminal as it is printed, and so in order of emulated
  // time.
  constexpr std::uint64_t pseudo_terminal = 136 << 8;
  constexpr std::uint64_t first_number = std::uint64_t{1} << 31;  // Clear of those of files.
  const bool is_output = device == Device::output || device == Device::error;
  return {.mode = S_IFCHR | 0666,
          .number = first_number + static_cast<std::uint64_t>(device),
          .special_device = is_output ? pseudo_terminal : 0};
}

std::shared_ptr<OpenFile> open_stream(Device device, Console& console, std::uint32_t node) {
  return std::make_shared<StandardStream>(device, console, node);
}

std::shared_ptr<OpenFile> open_device(Device device, int flags, sim::Random random) {
  return std::make_shared<MemoryDevice>(device, flags, random);
}

}  // namespace weft::host
