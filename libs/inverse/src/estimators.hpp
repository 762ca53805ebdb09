#pragma once

#include "algebra.hpp"
#include "candle/inverse/methods.hpp"
#include "white_model.hpp"

// docs/methods.md gives each method's equations.
namespace candle {

constexpr double default_lambda2 = 1.0 / 9;

/// Methods that do not depend on the data: [regions, rank], from whitened data to activity.
Matrix mne_kernel(const WhiteModel& model, double lambda2);
Matrix weighted_mne_kernel(const WhiteModel& model, double lambda2);
Matrix dspm_kernel(const WhiteModel& model, double lambda2);
Matrix sloreta_kernel(const WhiteModel& model, double lambda2);
Matrix eloreta_kernel(const WhiteModel& model, double lambda2);
Matrix gbf_kernel(const WhiteModel& model, double lambda2);

/// Methods that do: from whitened data that are not all zero, [rank, samples], to activity.
Matrix lcmv(const WhiteModel& model, const Matrix& data, const MethodSettings& settings);
Matrix rap_music(const WhiteModel& model, const Matrix& data, const MethodSettings& settings);
Matrix champagne(const WhiteModel& model, const Matrix& data, const MethodSettings& settings);
Matrix fast_ires(const WhiteModel& model, const Matrix& data, const MethodSettings& settings);

/// S G' (G S G' + lambda^2 I)^-1 in current density, for a source covariance S that is scaled so that
/// trace(G S G') is the rank. `prior_columns` is S G' at any scale.
Matrix minimum_norm_kernel(const WhiteModel& model, const Matrix& prior_columns, double lambda2);

}  // namespace candle
