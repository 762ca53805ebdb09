#pragma once

#include <vector>

#include "candle/localize/options.hpp"

namespace candle {

struct Job {
  Path recording;
  LocalizeOptions options;
  std::string folder = {};  ///< the recording's stem, with -2, -3 and so on where names repeat
};

/// Each operand is a recording, a folder of them, or a table (.tsv, .csv) with a row for each.
std::vector<Job> list_jobs(const Names& operands, const LocalizeOptions& options);

struct Batch {
  Names operands;
  LocalizeOptions options;
  MethodOptions method;
  Path out;
  int part = 0;  ///< this run takes every `parts`th job, from this one
  int parts = 1;
};

struct BatchCounts {
  int done = 0;
  int refused = 0;  ///< for bad input
  int failed = 0;
};

/// Shares the jobs among this process's threads and, under mpirun or srun, among ranks. One job's error stops
/// no other. It brings OUT/summary.tsv up to date, but makes none for a single recording.
BatchCounts run_batch(const Batch& batch);

}  // namespace candle
