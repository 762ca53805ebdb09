#include "candle/cluster/launch.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "candle/core/error.hpp"
#include "candle/core/text.hpp"
#include "candle/core/threads.hpp"

namespace candle {
namespace {

/// The number that a variable starts with.
std::optional<long> leading_number(const char* name) {
  const auto text = environment_variable(name);
  if (!text) return std::nullopt;
  const auto value = parse_number(text->substr(0, text->find_first_of("(,")));
  if (!value || *value < 0 || *value > 1e15) throw InputError(name, "is '{}', not a count", *text);
  return static_cast<long>(*value);
}

int count_in(const char* name, int otherwise) {
  return static_cast<int>(leading_number(name).value_or(otherwise));
}

Launch launch_from(Launcher launcher, const char* rank, const char* size, const char* local_rank,
                   const char* local_size) {
  Launch launch{.launcher = launcher, .rank = count_in(rank, 0), .size = count_in(size, 1)};
  launch.local_rank = count_in(local_rank, launch.rank);
  launch.local_size = std::max(1, count_in(local_size, launch.size));
  if (launch.rank >= launch.size)
    throw InputError(rank, "is {}, but {} is {}", launch.rank, size, launch.size);
  return launch;
}

}  // namespace

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

// Launchers nest, torchrun or mpirun within srun, so the innermost is asked first.
Launch detect_launch() {
  if (environment_variable("RANK") && environment_variable("WORLD_SIZE"))
    return launch_from(Launcher::torchrun, "RANK", "WORLD_SIZE", "LOCAL_RANK", "LOCAL_WORLD_SIZE");
  if (environment_variable("OMPI_COMM_WORLD_SIZE"))
    return launch_from(Launcher::mpirun, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
                       "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE");
  if (environment_variable("MPI_LOCALNRANKS"))  // MPICH's and Intel's
    return launch_from(Launcher::mpirun, "PMI_RANK", "PMI_SIZE", "MPI_LOCALRANKID", "MPI_LOCALNRANKS");
  // A batch script, or the shell of salloc, has SLURM_NTASKS too, but is no step.
  if (environment_variable("SLURM_STEP_NUM_TASKS"))
    return launch_from(Launcher::srun, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID",
                       "SLURM_STEP_TASKS_PER_NODE");
  return {};
}

int Launch::default_threads() const {
  const int node_cores =
      count_in("SLURM_CPUS_ON_NODE", static_cast<int>(std::thread::hardware_concurrency()));
  const int share = launcher == Launcher::srun ? count_in("SLURM_CPUS_PER_TASK", node_cores / local_size)
                                               : node_cores / local_size;
  return std::clamp(share, 1, available_cores());
}

std::string first_host(const std::string& node_list) {
  std::string host;
  for (size_t i = 0; i < node_list.size() && node_list[i] != ','; ++i) {
    if (node_list[i] != '[') {
      host += node_list[i];
      continue;
    }
    host += node_list.substr(i + 1, node_list.find_first_of("-,]", i) - i - 1);
    i = std::min(node_list.find(']', i), node_list.size());
  }
  return host;
}

Address rendezvous_address(const Launch& launch) {
  const auto nodes = environment_variable("SLURM_STEP_NODELIST");
  const std::string first_node =
      launch.local_size == launch.size ? "127.0.0.1" : first_host(nodes.value_or(""));
  // Below the ports that the kernel hands out by itself.
  const long step_port =
      15000 +
      (leading_number("SLURM_JOB_ID").value_or(0) * 17 + leading_number("SLURM_STEP_ID").value_or(0)) % 15000;
  Address address{.host = environment_variable("MASTER_ADDR").value_or(first_node),
                  .port = count_in("MASTER_PORT", static_cast<int>(step_port))};
  if (address.host.empty()) throw InputError("MASTER_ADDR", "must name the first process's node");
  return address;
}

}  // namespace candle
