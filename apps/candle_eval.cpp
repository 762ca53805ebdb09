#include <fmt/ranges.h>

#include "candle/core/threads.hpp"
#include "candle/evaluate/evaluate.hpp"
#include "common/command_line.hpp"

namespace {
using namespace candle;

/// A file on the command line is found from the working folder, not from the setting `data`.
std::string with_absolute_file(const std::string& entry) {
  const size_t equals = entry.find('=');
  const size_t start = equals < entry.find('/') ? equals + 1 : 0;
  return entry.substr(0, start) +
         std::filesystem::absolute(Path(".") / entry.substr(start)).lexically_normal().string();
}

}  // namespace

int main(int argc, char** argv) {
  return run_program("candle-eval", [&]() -> int {
    set_thread_count(detect_launch().default_threads());
    Names config_file;
    Names overrides;
    Names data_settings;
    Names methods;
    Names models;
    Names estimates;
    std::string out;
    CommandLine command_line(
        "usage: [mpirun -n N] candle-eval CONFIG --out DIR [OPTIONS]\n\n"
        "Scores source-imaging methods on simulations, stimulation studies and resections: whichever are "
        "given.");
    const auto add_data = [&](const char* option, const char* value, const char* key, const char* help) {
      command_line.add()(
          option,
          po::value<std::string>()->value_name(value)->notifier([&data_settings, key](const auto& path) {
            data_settings.push_back(fmt::format("{}={:?}", key, with_absolute_file("./" / Path(path))));
          }),
          help);
    };
    command_line.add_operands("CONFIG", config_file, 1);
    command_line.add()("out", po::value(&out)->value_name("DIR")->required(),
                       "the folder for scores, tables and report");
    add_data("dataset", "DIR", "eval.dataset", "a folder that simgen made; its test split is scored");
    add_data("tune", "DIR", "eval.tuning_dataset", "another data set, on whose validation split to tune");
    add_data("stimulation", "DIR", "eval.stimulation.study",
             "a study laid out as Localize-MI or Parmigiani's is");
    add_data("subjects", "DIR", "eval.stimulation.subjects", "that study's FreeSurfer subjects");
    add_data("resections", "TABLE", "eval.resections",
             "a table with the columns recording, mask and subject");
    command_line.add()("method", po::value(&methods)->value_name("NAME,..."),
                       "candle (the shipped model), classical (all of those), or names as for candle-infer "
                       "(default: candle,classical)");
    command_line.add()("model", po::value(&models)->value_name("[NAME=]FILE"),
                       "also score a model, or a run's best");
    command_line.add()("estimates", po::value(&estimates)->value_name("[NAME=]PATH"),
                       "also score another tool's estimates");
    command_line.add()("export", "only write DIR/inputs.h5, for another tool to work on");
    command_line.add()("overwrite", "replace results of other settings");
    command_line.add()("set", po::value(&overrides)->value_name("KEY=VALUE"), "change a setting");
    command_line.add_threads("threads of each rank (default: its share of the cores)");
    if (!command_line.parse(argc, argv)) return exit_done;

    const World world;
    // As in simgen, an error is reported before MPI ends.
    return run_program("candle-eval", [&] {
      Config config;
      world.agree([&] {
        config = Config::load(config_file.front(), overrides);
        for (const std::string& assignment : data_settings) config.set(assignment);
        for (Names* files : {&models, &estimates})
          for (std::string& entry : *files) entry = with_absolute_file(entry);
        for (const std::string& list : methods.empty() ? config.texts("eval.methods") : methods)
          for (const auto name : words(list, methods.empty() ? "" : ",")) models.emplace_back(name);
        config.set(fmt::format("eval.methods={}", models));
        if (!estimates.empty()) config.set(fmt::format("eval.estimates={}", estimates));
      });
      const auto run = command_line.was_given("export") ? export_inputs : evaluate;
      return run(world, config, out, command_line.was_given("overwrite")) > 0 ? exit_skipped_items
                                                                              : exit_done;
    });
  });
}
