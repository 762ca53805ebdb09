#include "candle/core/threads.hpp"
#include "candle/generate/generate.hpp"
#include "common/command_line.hpp"

int main(int argc, char** argv) {
  using namespace candle;
  return run_program("simgen", [&]() -> int {
    set_thread_count(detect_launch().default_threads());
    Names config_file;
    Names overrides;
    std::string out;
    GenerateOptions options;
    CommandLine command_line(
        "usage: [mpirun -n N] simgen CONFIG --out DIR [OPTIONS]\n\n"
        "Computes lead fields and simulates brain activity into DIR/dataset.h5.\n"
        "Run again, it checks what is there and makes only what is missing.");
    command_line.add_operands("CONFIG", config_file, 1);
    command_line.add()("out", po::value(&out)->value_name("DIR"), "the data set's folder");
    command_line.add()("set", po::value(&overrides)->value_name("KEY=VALUE"), "change a setting");
    command_line.add_threads("threads of each rank (default: its share of the cores)");
    command_line.add()(
        "export", po::value(&options.export_choice)->value_name("N|TABLE"),
        "also write DIR/samples.h5: N windows in full, or those of a table's head and simulation columns");
    command_line.add()("gpu", po::bool_switch(&options.use_gpu), "integrate on a GPU (experimental)");
    command_line.add()("dry-run", "print the size and the core-hours, and write nothing");
    if (!command_line.parse(argc, argv)) return exit_done;
    const bool dry_run = command_line.was_given("dry-run");
    if (out.empty() && !dry_run) throw po::required_option("--out");

    const World world;
    // An error is reported before MPI ends. Afterwards mpirun may kill the root as soon as another rank
    // exits.
    return run_program("simgen", [&] {
      Config config;
      world.agree([&] { config = Config::load(config_file.front(), overrides); });
      if (dry_run) print_estimate(world, config, options);
      return !dry_run && generate(world, config, out, options) > 0 ? exit_skipped_items : exit_done;
    });
  });
}
