#include "process_group.hpp"

#include <torch/types.h>
#include <unistd.h>

#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>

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
  c10::intrusive_ptr<c10d::Backend> group;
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
  backend_ =
      std::make_unique<Backend>(c10::make_intrusive<Gloo>(meet(launch), launch.rank, launch.size, options));
}

ProcessGroup::~ProcessGroup() = default;

void ProcessGroup::sum(const at::Tensor& values) const {
  if (!backend_) return;
  std::vector<at::Tensor> tensors = {values};
  backend_->group->allreduce(tensors)->wait();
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
