#pragma once

#include "candle/inverse/solver.hpp"
#include "sample.hpp"

// What goes out to another tool, and what comes back.
namespace candle {

/// A group for each sample, those for validation too. Returns why any were left out.
Names write_inputs(const Path& file, const std::vector<SampleSet>& sets, const Config& config);

/// The settings that such a file was written with; empty for any other file.
std::string inputs_configuration(const Path& file);

/// An HDF5 file with a group for each sample, or a folder with a matrix file for each.
class StoredEstimates {
 public:
  explicit StoredEstimates(Path path);

  /// Throws an InputError unless each of these has an estimate.
  void require(const Names& samples) const;

  [[nodiscard]] Estimate of(const Sample& sample) const;

 private:
  Path path_;
};

}  // namespace candle
