#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>

#include "candle/dynamics/connectome.hpp"

namespace candle {

/// How many trials are simulated side by side, in the lanes of vector registers.
inline constexpr int trials_per_batch = 16;

struct Trial {
  /// Of the noise that a step of `step` ms adds.
  [[nodiscard]] float deviation(float step) const { return std::sqrt(2 * noise_intensity * step); }

  std::span<const int> sources;  ///< regions with raised excitability
  float mean_input = 0;          ///< per ms
  float noise_intensity = 0;     ///< D, where a step of dt adds noise of variance 2 D dt
  std::uint64_t noise_key = 0;   ///< with the region and the step, it decides the noise
};

struct Schedule {
  [[nodiscard]] Index steps() const { return burn_in_steps + samples * steps_per_sample; }

  float step = 0.5F;  ///< ms
  Index burn_in_steps = 0;
  Index steps_per_sample = 1;
  Index samples = 0;
  std::string_view mass = "jansen-rit";  ///< one of `mass_names`
};

Names mass_names();

/// Integrates a network of neural masses from rest by the stochastic Heun method, for up to
/// `trials_per_batch` trials. `output` is [regions, samples, trials_per_batch], aligned to 64 bytes, and gets
/// the pyramidal potential in mV at the end of each sample's steps. A trial's result does not depend on its
/// lane or its company.
void simulate(const Connectome& connectome, std::span<const Trial> trials, const Schedule& schedule,
              float* output);

/// The standard normal numbers that drive a trial's regions at one step.
std::vector<float> driving_noise(std::uint64_t noise_key, Index step, int regions);

}  // namespace candle
