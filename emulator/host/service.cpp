#include "host/service.hpp"

#include <fmt/format.h>

#include <utility>

#include "host/faults.hpp"
#include "sim/bytes.hpp"

namespace weft::host {

Service::Service(std::shared_ptr<World> world, Wiring wiring)
    : wiring_(std::move(wiring)), world_(std::move(world)) {}

void Service::connect(sim::Partition& partition, sim::MailboxId replies, PartitionOf partition_of) {
  partition_of_ = std::move(partition_of);
  partition_ = &partition;
  replies_ = replies;
}

void Service::receive(std::span<const std::byte> mail) {
  if (ending_.time || finished_) return;
  auto call = sim::take<weft_service_call>(mail);
  if (call.service < WEFT_EXIT) {
    output_.clear();
    call.result = world_->execute(call, mail, output_);
    return partition_->mail(sender_, partition_->now() + wiring_.delay(output_.size()),
                            partition_of_(call.node), replies_, sim::bytes_of(call), output_);
  }

  const auto status = static_cast<int>(call.arguments[0] & 0xff);
  if (call.service == WEFT_EXIT) return note_exit(call.node, status);
  if (call.service == WEFT_ABORT) {
    // A status of 256 must not pass for success.
    ending_.exit_status = status == 0 && call.arguments[0] != 0 ? 1 : status;
    ending_.message =
        fmt::format("node {} aborted the run with status {}", call.node, call.arguments[0]);
  } else {
    Fault fault = describe_fault(call, {reinterpret_cast<const char*>(mail.data()), mail.size()});
    ending_.fault = true;
    ending_.node = call.node;
    ending_.hart = call.service == WEFT_TRAPPED && call.arguments[3] != 0 ? 1 : 0;
    ending_.exit_status = 128 + fault.signal;
    ending_.message = std::move(fault.message);
  }
  end_run();
}

void Service::note_exit(std::uint32_t node, int status) {
  world_->close_all(node);
  if (status != 0 && ending_.exit_status == 0) {
    ending_.exit_status = status;
    ending_.message = fmt::format("node {} exited with status {}", node, status);
  }
  if (++exited_ == wiring_.nodes) end_run();
}

const Ending& Service::finish() {
  finished_ = true;
  world_->finish();
  ending_.refused_path = world_->sandbox().first_refusal();
  return ending_;
}

void Service::end_run() {
  ending_.time = partition_->now();
  if (wiring_.on_end) return wiring_.on_end();
  partition_->stop_at(partition_->now() + wiring_.delay(0));
}

}  // namespace weft::host
