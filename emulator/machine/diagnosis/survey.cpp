#include "machine/diagnosis/survey.hpp"

#include <fmt/format.h>

namespace weft::machine::diagnosis {
namespace {

constexpr std::size_t most_pending = 4;

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

std::string backlog_of(const node::Node& node) {
  std::string text;
  for (const node::Gauge& gauge : node.gauges()) {
    if (gauge.is_backlog && gauge.level != 0)
      text += fmt::format("{}: {}\n", gauge.name, gauge.level);
  }
  return text;
}

}  // namespace

void Survey::merge(const Survey& later) {
  for (const auto& [text, group] : later.groups) {
    append(groups[text].nodes, group.nodes);
    append(groups[text].pending, group.pending);
  }
  append(exited, later.exited);
}

std::string_view Surveyor::backtrace(const node::Node& node, std::string_view executable,
                                     const node::CallFrame& frame) {
  if (executable.empty()) return {};
  Backtracer& backtracer = backtracers_.try_emplace(executable.data(), executable).first->second;
  return backtracer.describe(backtracer.unwind(node.memory(), frame));
}

std::string Surveyor::calls_of(const node::Node& node, const Executables& executables) {
  const node::Processor& cpu = node.cpu();
  std::string text(backtrace(node, executables.kernel, cpu.call_frame()));
  text += backtrace(node, executables.program, cpu.program_frame());
  if (text.empty()) text = fmt::format("at {:#x}\n", cpu.program_frame().pc);
  if (const node::Processor* coprocessor = node.coprocessor()) {
    const std::string_view calls = backtrace(node, executables.firmware, coprocessor->call_frame());
    if (!calls.empty()) text += fmt::format("and the coprocessor\n{}", calls);
  }
  return text;
}

void Surveyor::add(const node::Node& node, const Executables& executables, Survey& survey) {
  const std::string backlog = with_hardware_ ? backlog_of(node) : "";
  const bool exited = node.service_port().exited();
  if (exited) survey.exited.push_back(node.id());
  if (exited && backlog.empty()) return;
  Survey::Group& group =
      survey.groups[(exited ? "after the program's end\n" : calls_of(node, executables)) + backlog];
  group.nodes.push_back(node.id());
  if (!exited) read_pending(node, most_pending, group.pending);
}

}  // namespace weft::machine::diagnosis
