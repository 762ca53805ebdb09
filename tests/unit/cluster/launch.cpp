#include "candle/cluster/launch.hpp"

#include <map>

#include "support/support.hpp"

namespace candle {
namespace {

/// Sets environment variables for as long as it lives.
class Variables {
 public:
  Variables(std::initializer_list<std::pair<const char*, const char*>> values) {
    for (const auto& [name, value] : values) {
      before_[name] = environment_variable(name).value_or("");
      setenv(name, value, 1);
    }
  }
  ~Variables() {
    for (const auto& [name, value] : before_) setenv(name.c_str(), value.c_str(), 1);
  }

 private:
  std::map<std::string, std::string> before_;
};

TEST_CASE("the innermost launcher says who a process is") {
  const Variables batch_script = {{"SLURM_NTASKS", "8"}, {"SLURM_PROCID", "5"}, {"SLURM_STEP_NUM_TASKS", ""}};
  CHECK(detect_launch().launcher == Launcher::none);
  CHECK(detect_launch().size == 1);

  const Variables step = {
      {"SLURM_STEP_NUM_TASKS", "8"}, {"SLURM_LOCALID", "1"}, {"SLURM_STEP_TASKS_PER_NODE", "4(x2)"}};
  const Launch srun = detect_launch();
  CHECK(srun.launcher == Launcher::srun);
  CHECK(std::vector{srun.rank, srun.size, srun.local_rank, srun.local_size} == std::vector{5, 8, 1, 4});

  const Variables mpich = {{"MPI_LOCALNRANKS", "2"}, {"PMI_SIZE", "6"}, {"PMI_RANK", "4"}};
  CHECK(detect_launch().launcher == Launcher::mpirun);
  CHECK(detect_launch().size == 6);

  const Variables mpi = {{"OMPI_COMM_WORLD_SIZE", "3"}, {"OMPI_COMM_WORLD_RANK", "2"}};
  CHECK(detect_launch().launcher == Launcher::mpirun);
  CHECK(detect_launch().rank == 2);

  const Variables torch = {{"WORLD_SIZE", "2"}, {"RANK", "1"}};
  CHECK(detect_launch().launcher == Launcher::torchrun);
  CHECK(detect_launch().size == 2);
}

TEST_CASE("an impossible rank is refused") {
  const Variables too_high = {{"WORLD_SIZE", "2"}, {"RANK", "2"}};
  CHECK_REFUSED(detect_launch(), "RANK: is 2, but WORLD_SIZE is 2");
  const Variables no_number = {{"RANK", "first"}};
  CHECK_REFUSED(detect_launch(), "not a count");
}

TEST_CASE("ranks share their node's cores") {
  const Variables node = {{"SLURM_CPUS_ON_NODE", "4"}};
  CHECK(Launch{.launcher = Launcher::mpirun, .size = 4, .local_size = 4}.default_threads() == 1);
  CHECK(Launch{.launcher = Launcher::mpirun, .size = 9, .local_size = 9}.default_threads() == 1);
}

TEST_CASE("the first host of a node list") {
  CHECK(first_host("gpu[03-05,09],cpu1") == "gpu03");
  CHECK(first_host("rack[1-2]n[07,09]") == "rack1n07");
  CHECK(first_host("a,b") == "a");
}

}  // namespace
}  // namespace candle
