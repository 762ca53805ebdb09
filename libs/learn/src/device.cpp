#include "device.hpp"

#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_inv_ex.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <torch/cuda.h>

#include <algorithm>

namespace candle {
namespace {

c10::Stream training_stream(const Config& config, const Launch& launch) {
  const std::string choice = config.choice("train.device", {"auto", "cpu", "cuda"});
  const int gpus = choice == "cpu" ? 0 : torch::cuda::device_count();
  if (gpus == 0 && choice == "cuda")
    config.reject("train.device", "there is no GPU, or LibTorch has no CUDA");
  if (gpus == 0) return c10::Stream(c10::Stream::DEFAULT, at::kCPU);
  // A scheduler may show each process only its own GPU.
  const bool may_be_its_own =
      gpus == 1 && (launch.launcher == Launcher::srun || environment_variable("CUDA_VISIBLE_DEVICES"));
  if (launch.local_rank >= gpus && !may_be_its_own)
    config.reject("train.device", fmt::format("a node has more processes than its {} GPUs", gpus));
  const at::Device device(at::kCUDA, static_cast<c10::DeviceIndex>(launch.local_rank % gpus));
  const c10::impl::VirtualGuardImpl cuda(at::kCUDA);
  cuda.setDevice(device);
  // A graph cannot be recorded on the default stream.
  const c10::Stream stream = cuda.getStreamFromGlobalPool(device, /*isHighPriority=*/false);
  cuda.exchangeStream(stream);
  return stream;
}

}  // namespace

TrainingDevice::TrainingDevice(const Config& config, const Launch& launch)
    : stream_(training_stream(config, launch)) {
  // LibTorch loads CUDA's linear algebra at its first use, which fails if several threads get there at once.
  if (is_gpu()) std::ignore = at::linalg_inv_ex(at::eye(1, at::TensorOptions(get())));
}

std::vector<at::Tensor> TrainingDevice::upload(std::vector<at::Tensor> tensors) const {
  if (!is_gpu()) return tensors;
  // Streams are handed out in a circle; that of the other priority never yields the training's.
  const c10::StreamGuard copying(
      c10::impl::VirtualGuardImpl(at::kCUDA).getStreamFromGlobalPool(get(), /*isHighPriority=*/true));
  for (at::Tensor& tensor : tensors) {
    // Only pinned memory goes over without holding up other threads' calls. LibTorch's own copy would start a
    // team of threads.
    const at::Tensor plain = tensor.contiguous();
    const at::Tensor pinned = plain.new_empty(plain.sizes(), plain.options().pinned_memory(true));
    std::copy_n(static_cast<const char*>(plain.const_data_ptr()), plain.nbytes(),
                static_cast<char*>(pinned.data_ptr()));
    tensor = pinned.to(get());
    tensor.record_stream(stream_);
  }
  return tensors;
}

void TrainingDevice::finish() const {
  if (is_gpu()) stream_.synchronize();
}

}  // namespace candle
