#include <fmt/ranges.h>

#include <cmath>

#include "candle/cluster/launch.hpp"
#include "candle/core/threads.hpp"
#include "candle/inverse/methods.hpp"
#include "candle/localize/batch.hpp"
#include "candle/localize/describe.hpp"
#include "common/head_options.hpp"
#include "common/infer_options.hpp"
#include "common/models.hpp"

namespace candle {
namespace {

void parse_part(const std::string& text, Batch& batch) {
  const auto fields = split(text, "/");
  const double part = parse_number(fields.front()).value_or(0);
  const double parts = parse_number(fields.back()).value_or(0);
  if (fields.size() != 2 || part < 1 || part > parts || parts > 1e6 || part != std::floor(part) ||
      parts != std::floor(parts))
    throw InputError("--part", "is '{}', but must be K/N, with K from 1 to N", text);
  batch.part = static_cast<int>(part) - 1;
  batch.parts = static_cast<int>(parts);
}

void refuse_conflicts(const CommandLine& command_line) {
  if (const std::string option = given_head_option(command_line);
      command_line.was_given("head") && !option.empty())
    throw InputError(option, "cannot be combined with --head, whose file already fixes it");
  for (const auto& [one, other] : {std::pair("band", "no-filter"), std::pair("notch", "no-filter"),
                                   std::pair("average", "no-average"), std::pair("noise-cov", "noise-time")})
    if (command_line.was_given(one) && command_line.was_given(other))
      throw InputError(std::string("--") + one, "cannot be combined with --{}", other);
}

ExitCode run(int argc, char** argv) {
  Batch batch;
  CommandLine command_line(
      "usage: candle-infer RECORDING... --out DIR [OPTIONS]\n"
      "       candle-infer --describe RECORDING\n\n"
      "Localises recordings into DIR/STEM; open report.html there. A RECORDING is an EDF, BDF, BrainVision,\n"
      "FIF, EEGLAB or NumPy file, a BIDS data set or other folder, or a table with a column 'recording'.");
  command_line.add_operands("RECORDING", batch.operands, -1);
  const auto path_into = [](Path& path, const char* name) {
    return po::value<std::string>()->value_name(name)->notifier(
        [&path](const std::string& text) { path = text; });
  };
  auto add = command_line.add();
  add("out", path_into(batch.out, "DIR"), "the folder for the results");
  add("describe", "print what a recording holds, as JSON");
  add("method", po::value(&batch.method.name)->value_name("NAME"),
      fmt::format("candle (the default), {}", fmt::join(classical_methods(), ", ")).c_str());
  add("model", path_into(batch.method.model, "FILE"),
      "a model, or a run's folder, from candle-train (default: the shipped one)");
  add("regularisation", po::value<double>()->value_name("X")->notifier([&](double value) {
    batch.method.regularisation = value;
  }),
      "of a classical method (default: MNE-Python's)");
  add_infer_options(command_line, batch.options);
  add("head", path_into(batch.options.head_file, "FILE"),
      "a file from candle-head, instead of the options below");
  add_head_options(command_line, batch.options.head, "the recording's own, else standard positions by name");
  add("no-cache", "build the head model afresh, and keep nothing in the cache");
  add("part", po::value<std::string>()->value_name("K/N")->notifier([&](const auto& text) {
    parse_part(text, batch);
  }),
      "do only every Nth recording, from the Kth, as a task of a job array does");
  command_line.add_threads("threads for each process (default: its share of the cores)");
  set_thread_count(detect_launch().default_threads());
  if (!command_line.parse(argc, argv)) return exit_done;

  if (command_line.was_given("describe")) {
    for (const Job& job : list_jobs(batch.operands, batch.options))
      fmt::print("{}\n", describe_recording(job.recording, batch.options.array));
    return exit_done;
  }
  if (batch.out.empty()) throw po::required_option("--out");
  if (batch.method.name == "candle") require_models(argv);
  refuse_conflicts(command_line);
  batch.options.use_cache = !command_line.was_given("no-cache");
  const BatchCounts counts = run_batch(batch);
  if (counts.refused + counts.failed == 0) return exit_done;
  if (counts.done > 0) return exit_skipped_items;
  return counts.failed > 0 ? exit_failed : exit_bad_input;
}

}  // namespace
}  // namespace candle

int main(int argc, char** argv) {
  return candle::run_program("candle-infer", [&] { return candle::run(argc, argv); });
}
