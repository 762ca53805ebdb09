#pragma once

#include "candle/localize/batch.hpp"

// Each result has a summary.json, and a batch's table is made of those. So runs that share a folder need not
// talk.

namespace candle {

struct Result;

inline constexpr const char* summary_name = "summary.json";
inline constexpr std::string_view holds_other_results =
    "holds results from another recording or other options; choose another --out, or give --overwrite";

std::string summary_json(const Result& result, const Names& files);

/// The files that a result's summary lists; none if it has no sound one.
Names summarised_files(const Path& folder);

/// Keeps why a job gave no result or, for an empty `cause`, forgets it.
void record_failure(const Path& out, const Job& job, const std::string& cause);

bool has_own_summary_table(const Path& out);

/// Throws an InputError if OUT/summary.tsv is some other table.
void require_own_summary_table(const Path& out);

/// OUT/summary.tsv, from what is there now. The results of earlier batches keep their rows.
void write_summary_table(const Path& out, const std::vector<Job>& jobs);

}  // namespace candle
