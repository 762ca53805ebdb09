#include <set>

#include "candle/localize/job_table.hpp"

namespace candle {
namespace fs = std::filesystem;

std::vector<Job> list_jobs(const Names& operands, const LocalizeOptions& options) {
  std::vector<Job> jobs;
  for (const Path operand : operands) {
    const std::string extension = lower_case(operand.extension().string());
    if (fs::is_directory(operand)) {
      for (const Path& file : find_recordings(operand))
        jobs.push_back({.recording = file, .options = options});
    } else if (extension == ".tsv" || extension == ".csv") {
      const JobTable table(operand);
      for (const TableRow& row : table.rows()) jobs.push_back(table.job(row, options));
    } else {
      jobs.push_back({.recording = operand, .options = options});
    }
  }
  std::set<std::string> taken = {"summary.tsv"};
  for (Job& job : jobs) {
    const std::string stem = recording_stem(job.recording);
    job.folder = stem.find_first_not_of('.') == std::string::npos ? "recording" : stem;
    for (int copy = 2; !taken.insert(job.folder).second; ++copy)
      job.folder = fmt::format("{}-{}", stem, copy);
  }
  return jobs;
}

}  // namespace candle
