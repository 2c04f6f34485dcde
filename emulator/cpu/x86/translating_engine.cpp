#include "cpu/x86/translating_engine.hpp"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <exception>

#include "cpu/interpreter.hpp"
#include "cpu/x86/emitter.hpp"
#include "cpu/x86/runtime.hpp"

namespace weft::cpu::x86 {
namespace {

/// Harts' stacks are small and unguarded, so translation borrows this one.
class LargeStack {
 public:
  LargeStack() = default;
  ~LargeStack() { allocator_.deallocate(stack_); }
  LargeStack(const LargeStack&) = delete;
  LargeStack& operator=(const LargeStack&) = delete;

  template <class Function>
  void call(Function function) {
    std::exception_ptr error;
    boost::context::fiber(std::allocator_arg, Loan{stack_}, [&](boost::context::fiber&& caller) {
      try {
        function();
      } catch (...) {
        error = std::current_exception();
      }
      return std::move(caller);
    }).resume();
    if (error) std::rethrow_exception(error);
  }

 private:
  struct Loan {
    boost::context::stack_context stack;
    boost::context::stack_context allocate() const { return stack; }
    void deallocate(boost::context::stack_context& /*stack*/) const noexcept {}
  };

  boost::context::protected_fixedsize_stack allocator_{1 << 20};
  boost::context::stack_context stack_ = allocator_.allocate();
};

class TranslatingEngine final : public Engine {
 public:
  TranslatingEngine(const Costs& costs, std::uint8_t hot_after)
      : Engine(costs), hot_after_(hot_after) {}

  std::optional<Trap> run(State& state) override {
    Run run{Interpreter(state), nullptr, nullptr};
    state.native.run = &run;
    runtime_.enter(state);
    if (run.error) std::rethrow_exception(run.error);
    return run.interpreter.unhandled_trap();
  }

 private:
  struct Space : CodeSpace {
    using CodeSpace::CodeSpace;
    CodeOffset restart = 0;
  };

  /// One call of `run`.
  struct Run {
    Interpreter interpreter;
    Space* space;              ///< Of the code that ran last, and so of the return addresses.
    std::exception_ptr error;  ///< Exceptions cannot unwind through translated code.
  };

  /// While translated code runs, State::cycle holds the end of the slice.
  static Continuation interpret(State& state, std::int64_t counter, RegionId missed) noexcept {
    auto& engine = static_cast<TranslatingEngine&>(*state.engine);
    Run& run = *static_cast<Run*>(state.native.run);
    state.cycle += static_cast<std::uint64_t>(counter >> instruction_bits);
    state.instructions += static_cast<std::uint64_t>(counter & ((1 << instruction_bits) - 1));
    try {
      if (missed != 0) [[unlikely]]
        engine.note_miss(*run.space, missed, state);
      if (const std::uintptr_t code = engine.interpret_until_translated(run, state)) {
        const std::uint64_t slice =
            std::min(state.deadline - std::min(state.deadline, state.cycle), longest_slice);
        state.cycle += slice;
        return {code, -static_cast<std::int64_t>(slice << instruction_bits)};
      }
    } catch (...) {
      run.error = std::current_exception();
    }
    return {engine.runtime_.leave, 0};
  }

  /// Interprets at least one instruction. Returns 0 if the hart stops.
  std::uintptr_t interpret_until_translated(Run& run, State& state) {
    if (state.stopping) return 0;
    Space* space = run.space != nullptr && run.space->covers(state.pc) ? run.space : nullptr;
    if (space != nullptr && space->entry(state.pc) == 0) warm(*space, state);
    for (;;) {
      const Address pc = state.pc;
      run.interpreter.step();
      if (state.stopping) return 0;
      if (const auto address = run.interpreter.last_access(); address && space != nullptr) {
        space->note_access(pc, *address, state.registers[isa::stack_pointer]);
      }
      space = space_at_pc(state);
      if (space == nullptr) continue;
      if (space->entry(state.pc) == 0) warm(*space, state);
      if (const CodeOffset entry = space->entry(state.pc)) return way_in(run, state, *space, entry);
    }
  }

  std::uintptr_t way_in(Run& run, State& state, Space& space, CodeOffset entry) const {
    if (run.space == &space) return memory_.address(entry);
    // Return addresses lead into code that was translated for other permissions.
    run.space = &space;
    state.native.restart_at = memory_.address(entry);
    return memory_.address(space.restart);
  }

  /// Null if the hart's code cannot be translated.
  Space* space_at_pc(State& state) {
    const Layout& current = layout(state, state.privilege);
    const std::optional<std::size_t> number = current.number();
    if (!number || state.data_privilege() != state.privilege) return nullptr;
    if (*number >= spaces_.size()) spaces_.resize(*number + 1);
    std::unique_ptr<Space>& space = spaces_[*number];
    if (!space) [[unlikely]]
      space = std::make_unique<Space>(memory_, current, state.privilege);
    return space->covers(state.pc) ? space.get() : nullptr;
  }

  void warm(Space& space, const State& state) {
    std::uint8_t& heat = space.site(state.pc).heat;
    if (heat++ < hot_after_) return;
    heat = 1;
    if (!memory_.full() && space.fetch(state.pc))
      translate(space, space.add_region(state.pc), state);
  }

  void note_miss(Space& space, RegionId region, const State& state) {
    space.site(state.pc).irregular = true;
    if (space.note_miss(region) && !memory_.full()) translate(space, region, state);
  }

  void translate(Space& space, RegionId region, const State& state) {
    stack_.call([&] {
      if (space.restart == 0) space.restart = Runtime::emit_restart(memory_, space);
      const FlowGraph graph(*this, space, region);
      space.install(region, Emitter(memory_, runtime_, space, graph, region, state).emit());
      // Otherwise every rare return to the interpreter would start a region of its own.
      for (const Block& block : graph.blocks()) {
        for (const Step& step : block.steps) {
          std::uint8_t& heat = space.site(step.pc).heat;
          heat = std::min<std::uint8_t>(heat, 1);
        }
      }
    });
  }

  std::uint8_t hot_after_;
  LargeStack stack_;
  CodeMemory memory_;
  Runtime runtime_{memory_, &interpret};
  std::vector<std::unique_ptr<Space>> spaces_;  ///< By the number of their layout.
};

}  // namespace

bool host_is_suitable() {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

std::shared_ptr<Engine> make_translating_engine(const Costs& costs, std::uint8_t hot_after) {
  return std::make_shared<TranslatingEngine>(costs, hot_after);
}

}  // namespace weft::cpu::x86
