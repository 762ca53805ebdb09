#pragma once

#include "summary.hpp"

namespace candle {

/// The first row holds the titles.
using Table = std::vector<Names>;

/// For programs: tidy, over all conditions.
Table score_rows(const std::vector<Summary>& summaries);
Table summary_rows(const std::vector<Summary>& summaries);
Table calibration_rows(const std::vector<Summary>& summaries);
Table tuning_rows(const std::vector<Summary>& summaries, const std::vector<Contender>& contenders);

/// For people: a row a method. The first has a column for each metric, the second for each level of `by`.
Table main_table(const Summary& summary);
Table breakdown_table(const Summary& summary, const std::string& by, size_t metric);

/// What a main table's numbers are.
std::string caption_of(const Summary& summary);

std::string metric_title(const std::string& metric);

std::string as_tsv(const Table& table);
std::string as_markdown(const Table& table);

}  // namespace candle
