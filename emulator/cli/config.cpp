#include "cli/commands.hpp"
#include "cli/machine_options.hpp"
#include "cli/output.hpp"
#include "report/machine_text.hpp"

namespace weft::cli {
namespace {

class Config final : public Command {
 public:
  Syntax syntax() override {
    Syntax syntax{"config",
                  "Print a machine's whole description, as a machine file",
                  "",
                  false,
                  machine_.options(),
                  {"weft config -m cm5 -n 256 > mine.yaml", "weft config --keys"}};
    syntax.add(
        {flag("--keys", keys_, "Print a table of the keys, with their defaults and valid values")});
    return syntax;
  }

  int run(const std::vector<std::string>& /*operands*/) override {
    machine::Description description = machine_.describe(home());
    if (!keys_) description.resolve(network::lanes);
    print(keys_ ? report::key_reference(description.parameters())
                : report::machine_file_text(description.parameters()));
    return 0;
  }

 private:
  MachineOptions machine_;
  bool keys_ = false;
};

}  // namespace

std::unique_ptr<Command> config_command() { return std::make_unique<Config>(); }

}  // namespace weft::cli
