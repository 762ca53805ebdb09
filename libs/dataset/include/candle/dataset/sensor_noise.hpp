#pragma once

#include <array>

#include "candle/dataset/layout.hpp"
#include "candle/dynamics/mixture.hpp"

namespace candle {

enum class NoiseKind : std::uint8_t { white, coloured, recorded };

inline constexpr std::array noise_names = {"white", "coloured", "recorded"};

/// The `noise` settings.
struct SensorNoise {
  explicit SensorNoise(const Config& config = {});

  /// [electrodes, samples] at any scale, not yet band-passed. Its power falls as a power of the frequency,
  /// and its correlation with the distance between electrodes.
  [[nodiscard]] Matrix coloured(const Points& electrodes, Index samples, Random& random) const;

  Mixture mixture;
  Range slope;
  Range correlation_length;  ///< m
};

Matrix white_noise(Index channels, Index samples, Random& random);

/// Independent rows whose power falls as 1 / f^slope.
Matrix power_law_noise(Index channels, Index samples, double slope, Random& random);

}  // namespace candle
