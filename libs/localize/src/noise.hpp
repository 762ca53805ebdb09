#pragma once

#include "excerpt_reader.hpp"

// Noise covariances of a single trial, [sensors, sensors], after the montage.

namespace candle {

/// A -cov.fif, or a square matrix in V^2 (.npy, .mat, text) over the recording's channels or its EEG
/// channels.
Covariance read_covariance(const Path& file, const Recording& recording);

/// Where ICA, interpolation or SSS has emptied directions of the data, takes them from the montage too.
void narrow_to_rank(const Recording& recording, const Plan& plan, Montage& montage, const Names& types,
                    Names& notes);

/// Likewise narrows the montage to the covariance's rank.
Eigen::MatrixXd given_noise(const Covariance& covariance, const Recording& recording, Montage& montage,
                            const Names& types, Names& notes);

/// From the plan's quiet excerpts, shrunk towards white noise the more, the fewer samples they have. Nothing
/// if they are flat.
std::optional<Eigen::MatrixXd> estimated_noise(const ExcerptReader& reader, const Plan& plan,
                                               const Montage& montage, const Names& types, Names& notes);

}  // namespace candle
