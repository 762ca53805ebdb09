#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace candle {

enum class Launcher : std::uint8_t { none, torchrun, mpirun, srun };

/// Which of a job's processes this one is, as its launcher's environment says.
struct Launch {
  /// This process's share of its node's cores.
  [[nodiscard]] int default_threads() const;

  Launcher launcher = Launcher::none;
  int rank = 0;
  int size = 1;
  int local_rank = 0;
  int local_size = 1;  ///< processes on this node
};

Launch detect_launch();

/// Where the first process of a job listens for the others.
struct Address {
  std::string host;
  int port = 0;
};

/// MASTER_ADDR and MASTER_PORT if they are set. Else, under srun, the step's first node and a port that the
/// job and step numbers decide.
Address rendezvous_address(const Launch& launch);

/// "gpu03" of "gpu[03-05,09],cpu1".
std::string first_host(const std::string& node_list);

std::optional<std::string> environment_variable(const char* name);

}  // namespace candle
