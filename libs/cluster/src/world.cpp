#include "candle/cluster/world.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdlib>

#include "candle/core/error.hpp"
#include "candle/core/log.hpp"

namespace candle {
namespace {

/// MPI takes a second buffer as large as what it is given.
template <class T>
void sum_in_pieces(std::span<T> values, MPI_Datatype type) {
  constexpr size_t piece = size_t{1} << 20U;
  for (size_t first = 0; first < values.size(); first += piece)
    MPI_Allreduce(MPI_IN_PLACE, &values[first], static_cast<int>(std::min(piece, values.size() - first)),
                  type, MPI_SUM, MPI_COMM_WORLD);
}

/// On one machine shared memory is enough, and Open MPI would take a second to probe the network.
void keep_off_the_network_if_possible(const Launch& launch) {
  if (launch.local_size != launch.size || launch.launcher == Launcher::torchrun) return;
  if (environment_variable("OMPI_MCA_pml") || environment_variable("OMPI_MCA_btl")) return;
  setenv("OMPI_MCA_pml", "ob1", 1);
  setenv("OMPI_MCA_btl", "self,vader", 1);  // shared memory, by the name that versions 4 and 5 both know
  if (launch.launcher != Launcher::srun) return;
  // Under srun, shared memory may not reach the other tasks.
  setenv("OMPI_MCA_btl", "self,vader,tcp", 1);
  if (!environment_variable("OMPI_MCA_btl_tcp_if_exclude")) setenv("OMPI_MCA_btl_tcp_if_include", "lo", 0);
}

}  // namespace

World::World() {
  const Launch launch = detect_launch();
  keep_off_the_network_if_possible(launch);
  // Without a launcher to tidy up, Open MPI would leave a file in /dev/shm at every start.
  if (launch.size == 1) setenv("OMPI_MCA_btl", "self", 1);
  // On one node its shared file pointers, which we do not use, take one semaphore for all files of one name.
  // A run killed while it held that would hang every later one.
  setenv("OMPI_MCA_sharedfp", "^sm", 0);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (launch.size != size_) {
    MPI_Finalize();
    // Each says so, since the first to exit may have the others killed.
    throw InputError(fmt::format("{} processes were started, but MPI sees {}; use mpirun, or srun --mpi=pmix",
                                 launch.size, size_));
  }
}

World::~World() { MPI_Finalize(); }

void World::agree(const std::function<void()>& step) const {
  std::string failure;  // its first letter says whose fault it is
  try {
    step();
  } catch (const InputError& error) {
    failure = std::string("i") + error.what();
  } catch (const std::exception& error) {
    failure = std::string("f") + error.what();
  }
  int first_failed = failure.empty() ? size_ : rank_;
  MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (first_failed == size_) return;
  broadcast(failure, first_failed);
  const std::string message = is_root() ? failure.substr(1) : "";
  if (failure[0] == 'i') throw InputError(message);
  throw std::runtime_error(message);
}

void World::together(const std::function<void()>& step) const {
  try {
    step();
  } catch (const std::exception& error) {
    if (size_ == 1) throw;
    inform("rank {}: {}", rank_, error.what());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

void World::broadcast(std::string& text, int from) const {
  if (size_ == 1) return;
  auto length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, from, MPI_COMM_WORLD);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, from, MPI_COMM_WORLD);
}

void World::sum(std::span<double> values) const { sum_in_pieces(values, MPI_DOUBLE); }

void World::sum(std::span<float> values) const { sum_in_pieces(values, MPI_FLOAT); }

}  // namespace candle
