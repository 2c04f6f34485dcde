#include "support/shell.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>

namespace weft::test {

Leaves::Leaves(const std::string& json) {
  const nlohmann::json flat = nlohmann::json::parse(json).flatten();
  for (const auto& leaf : flat.items()) {
    leaves_[leaf.key()] =
        leaf.value().is_string() ? leaf.value().get<std::string>() : leaf.value().dump();
  }
}

std::string Leaves::without_host() const {
  std::string text;
  for (const auto& [pointer, value] : leaves_) {
    if (pointer.find("/host/") == std::string::npos)
      text += fmt::format("{} = {}\n", pointer, value);
  }
  return text;
}

Shell::Shell() {
  std::string name = std::filesystem::temp_directory_path() / "weft-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  top_ = name;
  std::filesystem::create_directory(directory());
}

Shell::~Shell() { std::filesystem::remove_all(top_); }

Outcome Shell::run(const std::string& command) const {
  write("../script", fmt::format("export BUILD='{}' SOURCE='{}'\nPATH=\"$BUILD/bin:$PATH\"\n{}\n",
                                 WEFT_BUILD, WEFT_SOURCE, command));
  const int status =
      std::system(fmt::format("cd '{}' && timeout 300 bash ../script </dev/null >../out 2>../err",
                              directory().string())
                      .c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("../out"), read("../err")};
}

std::string Shell::output(const std::string& command) const {
  const Outcome outcome = run(command);
  if (outcome.status != 0)
    throw std::runtime_error(fmt::format("{}\nexited with {}:\n{}{}", command, outcome.status,
                                         outcome.out, outcome.err));
  return outcome.out;
}

Leaves Shell::report(const std::string& arguments) const {
  const Outcome outcome =
      run("rm -f ../report.json; weft run --report ../report.json " + arguments);
  if (!exists("../report.json"))
    throw std::runtime_error(
        fmt::format("weft run {}\nwrote no report:\n{}", arguments, outcome.err));
  return Leaves(read("../report.json"));
}

void Shell::write(const std::string& name, std::string_view content) const {
  std::ofstream(directory() / name, std::ios::binary) << content;
}

std::string Shell::read(const std::string& name) const {
  std::ostringstream content;
  content << std::ifstream(directory() / name, std::ios::binary).rdbuf();
  return content.str();
}

}  // namespace weft::test
