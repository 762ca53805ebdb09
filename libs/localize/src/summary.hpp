#pragma once

#include "candle/localize/batch.hpp"

// Each result has a summary.json, and a batch's table is made of those. So runs that share a folder need not
// talk.

namespace candle {

struct Result;

inline constexpr const char* summary_name = "summary.json";

std::string summary_json(const Result& result, const Names& files);

/// The files that a result's summary lists; none if it has no sound one.
Names summarised_files(const Path& folder);

/// Keeps why a job gave no result or, for an empty `cause`, forgets it.
void record_failure(const Path& out, const Job& job, const std::string& cause);

/// OUT/summary.tsv, from what is there now.
void write_summary_table(const Path& out, const std::vector<Job>& jobs);

}  // namespace candle
