#include "allocation/script.hpp"

#include <fmt/format.h>

#include <map>

#include "allocation/lines.hpp"
#include "sim/error.hpp"
#include "sim/names.hpp"
#include "sim/quantity.hpp"

namespace weft::allocation {
namespace {

class Reader {
 public:
  explicit Reader(unsigned dimension) : dimension_(dimension) {}

  void take(std::size_t line, Words words) {
    const bool is_alloc = sim::find_name("command", words[0], {"alloc", "free"}) == 0;
    if (words.size() != (is_alloc ? 3 : 2))
      throw sim::InputError(is_alloc ? "write 'alloc NAME DIMENSION'" : "write 'free NAME'");
    is_alloc ? alloc(line, words[1], words[2]) : free(line, words[1]);
  }

  Script script;

 private:
  struct Use {
    std::uint32_t request;
    std::size_t line;  ///< The last that named it.
    bool freed;
  };

  void alloc(std::size_t line, std::string_view name, std::string_view size) {
    const std::uint64_t wanted = sim::parse_quantity(excerpt(size), sim::Unit::count);
    if (wanted > dimension_) {
      throw sim::InputError(
          fmt::format("'{}' asks for dimension {}, which is larger than the machine's {}",
                      excerpt(name), wanted, dimension_));
    }
    const Use use{static_cast<std::uint32_t>(script.names.size()), line, false};
    const auto [known, is_new] = uses_.try_emplace(std::string(name), use);
    if (!is_new && !known->second.freed) {
      throw sim::InputError(
          fmt::format("the name '{}' is repeated: line {} has it, and it has not been freed",
                      excerpt(name), known->second.line));
    }
    known->second = use;
    script.names.emplace_back(name);
    script.steps.push_back({use.request, static_cast<unsigned>(wanted)});
  }

  void free(std::size_t line, std::string_view name) {
    const auto known = uses_.find(name);
    if (known == uses_.end()) {
      throw sim::InputError(
          fmt::format("unknown name '{}'{}", excerpt(name),
                      sim::suggestion(name, script.names, "; no alloc line before this has it")));
    }
    Use& use = known->second;
    if (use.freed) {
      throw sim::InputError(
          fmt::format("'{}' has been freed already, on line {}", excerpt(name), use.line));
    }
    use = {use.request, line, true};
    script.steps.push_back({use.request, std::nullopt});
  }

  unsigned dimension_;
  std::map<std::string, Use, std::less<>> uses_;
};

}  // namespace

Script read_script(const std::filesystem::path& path, unsigned dimension) {
  Reader reader(dimension);
  read_lines(path, "script", "#", [&](std::size_t line, Words words) { reader.take(line, words); });
  return std::move(reader.script);
}

}  // namespace weft::allocation
