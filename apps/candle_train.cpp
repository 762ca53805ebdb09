#include <malloc.h>

#include "candle/core/threads.hpp"
#include "candle/learn/train.hpp"
#include "candle/report/training_curves.hpp"
#include "common/command_line.hpp"

int main(int argc, char** argv) {
  using namespace candle;
  return run_program("candle-train", [&] {
    // Every step allocates what the last one freed, so no page ever goes back to the kernel.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    mallopt(M_ARENA_MAX, 1);
    const Launch launch = detect_launch();
    set_thread_count(launch.default_threads());
    Names config_file;
    Names overrides;
    Names datasets;
    std::string out;
    CommandLine command_line(
        "usage: candle-train CONFIG --dataset DIR --out DIR [OPTIONS]\n\n"
        "Trains a model, alone or under torchrun --no-python, mpirun or srun.\n"
        "Run again, it goes on from its last checkpoint.");
    command_line.add_operands("CONFIG", config_file, 1);
    command_line.add()("dataset", po::value(&datasets)->value_name("DIR")->required(),
                       "a folder that simgen made; given several, windows come from each in turn");
    command_line.add()("out", po::value(&out)->value_name("DIR")->required(), "the run's folder");
    command_line.add()("set", po::value(&overrides)->value_name("KEY=VALUE"), "change a setting");
    command_line.add_threads("threads of each process (default: its share of the cores)");
    if (!command_line.parse(argc, argv)) return exit_done;

    if (const auto result = train({.config_file = config_file.front(),
                                   .overrides = overrides,
                                   .datasets = {datasets.begin(), datasets.end()},
                                   .out = out,
                                   .draw_curves = write_training_curves},
                                  launch)) {
      fmt::print("{} windows from {} unseen heads and unseen trials:\n", result->windows, result->heads);
      fmt::print("  model    Dice {:.3f}   HD95 {:.1f} mm\n", result->model.dice, result->model.hd95_mm);
      fmt::print("  sLORETA  Dice {:.3f}   HD95 {:.1f} mm\n", result->sloreta.dice, result->sloreta.hd95_mm);
    }
    return exit_done;
  });
}
