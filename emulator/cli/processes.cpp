#include "cli/processes.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "sim/error.hpp"

namespace weft::cli {
namespace {

unsigned long launched_processes() {
  for (const char* name : {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE"}) {
    if (const char* value = std::getenv(name)) return std::strtoul(value, nullptr, 10);
  }
  // Without PMIx, the tasks of a Slurm step are meant to be independent.
  const char* tasks =
      std::getenv("PMIX_RANK") != nullptr ? std::getenv("SLURM_STEP_NUM_TASKS") : nullptr;
  return tasks != nullptr ? std::strtoul(tasks, nullptr, 10) : 1;
}

void silence() {
  const int null = open("/dev/null", O_WRONLY);
  dup2(null, STDOUT_FILENO);
  dup2(null, STDERR_FILENO);
  close(null);
}

}  // namespace

sim::Cluster join_processes(const machine::Home& home) {
  const unsigned long launched = launched_processes();
  if (launched <= 1) return sim::Cluster();
  void* module = dlopen((home.directory / "mpi-exchange.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (module == nullptr) {
    throw sim::InputError(fmt::format(
        "to run under mpirun, weft must be built where MPICH or Open MPI is installed ({})",
        dlerror()));
  }
  const auto open_exchange =
      reinterpret_cast<sim::Exchange* (*)()>(dlsym(module, "weft_open_exchange"));
  sim::Cluster cluster{std::unique_ptr<sim::Exchange>(open_exchange())};
  if (cluster.size() != launched)
    throw sim::InputError(
        "this mpirun belongs to another MPI than the one that weft was built with");
  if (!cluster.is_first()) silence();
  return cluster;
}

}  // namespace weft::cli
