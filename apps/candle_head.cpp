#include "candle/core/log.hpp"
#include "common/head_options.hpp"

int main(int argc, char** argv) {
  using namespace candle;
  return run_program("candle-head", [&] {
    HeadOptions options;
    options.sensors.electrodes = "biosemi64";
    std::string out;
    CommandLine command_line(
        "usage: candle-head [OPTIONS] --out head.h5\n\nComputes the EEG lead field of one head.");
    command_line.add()("out", po::value(&out)->value_name("FILE")->required(), "the head file to write");
    add_head_options(command_line, options, options.sensors.electrodes);
    command_line.add_threads("threads to use (default: every core)");
    command_line.add()("no-cache", "compute the lead field afresh, as is always done at present");
    if (!command_line.parse(argc, argv)) return exit_done;

    require_replaceable_by_head(out);
    const Head head = build_head(options);
    write_head(out, head);
    for (const auto& note : head.notes) log_line(note);
    inform("Wrote {}: {} channels x {} regions of {}.", out, head.lead_field.rows(), head.lead_field.cols(),
           head.subject);
    return exit_done;
  });
}
