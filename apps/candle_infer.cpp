#include <cmath>
#include <set>

#include "candle/core/log.hpp"
#include "candle/localize/describe.hpp"
#include "candle/localize/localize.hpp"
#include "common/head_options.hpp"

namespace candle {
namespace {

/// Each recording goes to OUT/STEM, or to OUT/STEM-2 and so on where names repeat. One bad file stops no
/// other.
ExitCode localize_all(const Names& recordings, const Path& out, const LocalizeOptions& options) {
  Localizer localizer(options);
  std::set<std::string> taken;
  size_t skipped = 0;
  for (const Path recording : recordings) {
    const std::string stem = recording.stem().string();
    std::string folder = stem.find_first_not_of('.') == std::string::npos ? "recording" : stem;
    for (int copy = 2; !taken.insert(folder).second; ++copy) folder = fmt::format("{}-{}", stem, copy);
    try {
      localizer.run(recording, out / folder);
    } catch (const InputError& error) {
      inform("candle-infer: {}", error.what());
      ++skipped;
    }
  }
  if (skipped == recordings.size()) return exit_bad_input;
  return skipped > 0 ? exit_skipped_items : exit_done;
}

ExitCode run(int argc, char** argv) {
  Names recordings;
  LocalizeOptions options;
  std::string out;
  std::string head_file;
  std::string model;
  CommandLine command_line(
      "usage: candle-infer RECORDING... --out DIR [OPTIONS]\n"
      "       candle-infer --describe RECORDING\n\n"
      "Localises EDF or BDF recordings into DIR/STEM: sources.h5, peaks.tsv and report.html.");
  command_line.add_operands("RECORDING", recordings, -1);
  auto add = command_line.add();
  add("out", po::value(&out)->value_name("DIR"), "the folder for the results");
  add("method", po::value(&options.method)->value_name("NAME"),
      "candle or sloreta (default: candle if a model is given, else sloreta)");
  add("model", po::value(&model)->value_name("FILE"), "a model, or a run's folder, from candle-train");
  add("window", po::value(&options.window)->value_name("SECONDS")->notifier([](double seconds) {
    if (!std::isfinite(seconds) || seconds < 0.02 || seconds > 60)
      throw InputError("--window", "is {}, but must be from 0.02 to 60 s", seconds);
  }),
      "the length of a segment (default: the model's, else 1)");
  add("head", po::value(&head_file)->value_name("FILE"),
      "a file from candle-head, instead of the options below");
  add_head_options(command_line, options.head, "standard positions by name");
  command_line.add_threads("threads to use (default: every core)");
  add("overwrite", po::bool_switch(&options.overwrite), "replace results that are in the way");
  add("describe", "print what a recording holds, as JSON");
  if (!command_line.parse(argc, argv)) return exit_done;

  if (command_line.was_given("describe")) {
    for (const auto& recording : recordings) fmt::print("{}\n", describe_recording(recording));
    return exit_done;
  }
  if (out.empty()) throw po::required_option("--out");
  if (const std::string option = given_head_option(command_line); !head_file.empty() && !option.empty())
    throw InputError(option, "cannot be combined with --head, whose file already fixes it");
  options.head_file = head_file;
  options.model = model;
  return localize_all(recordings, out, options);
}

}  // namespace
}  // namespace candle

int main(int argc, char** argv) {
  return candle::run_program("candle-infer", [&] { return candle::run(argc, argv); });
}
