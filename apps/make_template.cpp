#include "candle/head/template_head.hpp"
#include "common/command_line.hpp"

int main(int argc, char** argv) {
  using namespace candle;
  return run_program("make-template", [&] {
    if (argc != 4) throw InputError("usage: make-template NILEARN_FSAVERAGE5 MNE_FSAVERAGE OUT");
    write_template_head(argv[1], argv[2], argv[3]);
    return exit_done;
  });
}
