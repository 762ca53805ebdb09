#include "process_group.hpp"

#include <torch/types.h>
#include <unistd.h>

#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>
#ifdef USE_C10D_NCCL
#include <torch/csrc/distributed/c10d/ProcessGroupNCCL.hpp>
#endif

#include "candle/cluster/world.hpp"
#include "candle/core/error.hpp"
#include "candle/core/log.hpp"
#include "candle/core/text.hpp"

namespace candle {
namespace {

constexpr std::chrono::minutes patience(10);

c10::intrusive_ptr<c10d::TCPStore> open_store(const Address& address, bool is_server) {
  c10d::TCPStoreOptions options;
  options.port = address.port;
  options.isServer = is_server;
  options.waitWorkers = false;
  options.timeout = patience;
  return c10::make_intrusive<c10d::TCPStore>(address.host, options);
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

/// Under mpirun the first process takes any free port, and tells the others through MPI.
c10::intrusive_ptr<c10d::TCPStore> meet_through_mpi(bool on_one_node) {
  const World world;
  c10::intrusive_ptr<c10d::TCPStore> store;
  std::string host = on_one_node ? "127.0.0.1" : host_name();
  world.agree([&] {
    if (world.is_root()) store = open_store({.host = host, .port = 0}, true);
  });
  std::string port = store ? std::to_string(store->getPort()) : "";
  world.broadcast(host);
  world.broadcast(port);
  return store ? store : open_store({.host = host, .port = std::stoi(port)}, false);
}

c10::intrusive_ptr<c10d::Store> meet(const Launch& launch) {
  if (launch.launcher == Launcher::mpirun) return meet_through_mpi(launch.local_size == launch.size);
  // torchrun's agent may run the store itself, and keeps it across restarts.
  const bool agent_serves = environment_variable("TORCHELASTIC_USE_AGENT_STORE") == "True";
  const std::string prefix = "candle/" + environment_variable("TORCHELASTIC_RESTART_COUNT").value_or("0");
  return c10::make_intrusive<c10d::PrefixStore>(
      prefix, open_store(rendezvous_address(launch), launch.rank == 0 && !agent_serves));
}

}  // namespace

struct ProcessGroup::Backend {
  c10::intrusive_ptr<c10d::Store> store;
  c10::intrusive_ptr<c10d::Backend> on_host = {};
  c10::intrusive_ptr<c10d::Backend> on_gpu = {};
  std::chrono::milliseconds timeout = patience;
};

ProcessGroup::ProcessGroup(const Launch& launch) : launch_(launch) {
  if (launch.size == 1) return;
  using Gloo = c10d::ProcessGroupGloo;
  const auto options = Gloo::Options::create(patience);
  if (const auto interface = environment_variable("GLOO_SOCKET_IFNAME"))
    options->devices = {Gloo::createDeviceForInterface(*interface)};
  else
    options->devices = {launch.local_size == launch.size ? Gloo::createDeviceForHostname("127.0.0.1")
                                                         : Gloo::createDefaultDevice()};
  backend_ = std::make_unique<Backend>(meet(launch));
  backend_->on_host = c10::make_intrusive<Gloo>(backend_->store, launch.rank, launch.size, options);
  backend_->on_gpu = backend_->on_host;
}

ProcessGroup::~ProcessGroup() {
  // NCCL's work may be waiting for a dead process.
  if (backend_ && backend_->on_gpu != backend_->on_host)
    std::uncaught_exceptions() > 0 ? backend_->on_gpu->abort() : backend_->on_gpu->shutdown();
}

void ProcessGroup::settle(at::Device device, double timeout) {
  if (!backend_) return;
  const at::Tensor gpus = torch::full({1}, device.is_cuda(), at::kInt);
  sum(gpus);
  agree([&] {
    if (gpus.item<int>() % size() != 0)
      throw InputError("train.device", "only {} of the {} processes have a GPU", gpus.item<int>(), size());
  });
  backend_->timeout = std::chrono::milliseconds(std::lround(1000 * timeout));
#ifdef USE_C10D_NCCL
  if (!device.is_cuda()) return;
  const auto options = c10d::ProcessGroupNCCL::Options::create();
  options->timeout = backend_->timeout;
  backend_->on_gpu = c10::make_intrusive<c10d::ProcessGroupNCCL>(
      c10::make_intrusive<c10d::PrefixStore>("nccl", backend_->store), rank(), size(), options);
#endif
}

std::function<void()> ProcessGroup::start_sum(const at::Tensor& values) const {
  if (!backend_) return [] {};
  std::vector<at::Tensor> tensors = {values};
  c10d::AllreduceOptions options;
  options.timeout = backend_->timeout;
  return [this,
          work = (values.is_cpu() ? backend_->on_host : backend_->on_gpu)->allreduce(tensors, options)] {
    try {
      work->wait();
    } catch (const std::exception& error) {
      throw std::runtime_error(fmt::format(
          "process {} has lost another, which died or was silent for {:g} s (train.timeout); run the same "
          "command to go on from the last checkpoint. {}",
          rank(), std::chrono::duration<double>(backend_->timeout).count(), error.what()));
    }
  };
}

void ProcessGroup::agree(const std::function<void()>& step) const {
  if (!backend_) {
    step();
    return;
  }
  constexpr int bad_input = 1;
  constexpr int failed = 2;
  const at::Tensor outcomes = torch::zeros({size()}, at::kInt);
  std::string failure;
  try {
    step();
  } catch (const std::exception& error) {
    failure = split(error.what(), "\n").front();
    outcomes[rank()] = dynamic_cast<const InputError*>(&error) != nullptr ? bad_input : failed;
  }
  sum(outcomes);
  if (!outcomes.any().item<bool>()) return;
  const auto first = outcomes.nonzero()[0].item<int>();
  const bool is_bad_input = outcomes[first].item<int>() == bad_input;
  if (first == rank()) inform("candle-train: {}", failure);
  sum(outcomes);  // a launcher kills the rest when one exits, so none may before the message is out
  if (is_bad_input) throw InputError("");
  throw std::runtime_error("");
}

}  // namespace candle
