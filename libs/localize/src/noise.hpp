#pragma once

#include "candle/head/problem.hpp"
#include "excerpt_reader.hpp"

// Noise covariances of a single trial, [sensors, sensors], after the montage.

namespace candle {

/// A -cov.fif, or a square matrix in V^2 (.npy, .mat, text) over the recording's channels or its EEG
/// channels.
Covariance read_covariance(const Path& file, const Recording& recording);

/// The problem that `reader`'s excerpts pose on a head with the montage's sensors. Its noise is `covariance`,
/// else that of the plan's quiet excerpts, else unknown. Directions that ICA, interpolation or SSS has
/// emptied go from the lead field and from `montage`, which is the reader's.
Problem problem_with_noise(const Head& head, const Recording& recording, const Plan& plan, Montage& montage,
                           const ExcerptReader& reader, const std::optional<Covariance>& covariance,
                           Names& notes);

}  // namespace candle
