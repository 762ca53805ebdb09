#include "batch_stream.hpp"

#include "kernels/torch_threads.hpp"

namespace candle {

BatchStream::Plan::Plan(const Config& config, const Launch& launch, const TrainingDevice& device)
    : steps(config.integer("train.steps", {.low = 1})),
      batch(config.integer("train.batch", {.low = 1, .high = 1e6})),
      micro_batch(config.integer("train.micro_batch", {.low = 0})),
      begin(batch * launch.rank / launch.size),
      end(batch * (launch.rank + 1) / launch.size) {
  // A CPU wants its tensors in the cache, and a GPU wants work.
  if (micro_batch == 0) micro_batch = device.is_gpu() ? 64 : std::clamp(sharing_threads(), 2, 16);
  parts = divide_up(end - begin, micro_batch);
}

BatchStream::BatchStream(const Plan& plan, int first_step, const WindowSeries& windows,
                         const Network& network, const TrainingDevice& device, int threads)
    : parts_(plan.parts * (plan.steps - first_step), threads,
             /*spare=*/std::clamp<std::int64_t>(2 * plan.parts, 2, 16),
             [plan, first_step, &windows, &network, &device](std::int64_t index) {
               const std::int64_t offset = plan.begin + index % plan.parts * plan.micro_batch;
               const std::int64_t first = (first_step + index / plan.parts) * plan.batch + offset;
               const std::int64_t count = std::min(plan.micro_batch, plan.end - offset);
               std::vector<Window> drawn;
               for (std::int64_t next = first; next < first + count; ++next)
                 drawn.push_back(network.needs_eeg() ? windows.draw(next) : windows.draw_factors(next));
               return Part{.batch = device.upload(network.collate(drawn, first)),
                           .share = static_cast<double>(count) / static_cast<double>(plan.batch)};
             }) {}

}  // namespace candle
