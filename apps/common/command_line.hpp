#pragma once

#include <boost/program_options.hpp>
#include <functional>
#include <string>

#include "candle/core/text.hpp"

namespace candle {

namespace po = boost::program_options;

enum ExitCode : int { exit_done = 0, exit_failed = 1, exit_bad_input = 2, exit_skipped_items = 3 };

class CommandLine {
 public:
  explicit CommandLine(std::string usage);

  po::options_description_easy_init add() { return options_.add_options(); }

  /// The arguments without an option: at least one and at most `most`, or any number for -1.
  void add_operands(std::string name, Names& values, int most);

  /// --threads, which sets the thread count.
  void add_threads(const char* help);

  /// Stores the values. Returns false if it has answered --help or --version instead.
  [[nodiscard]] bool parse(int argc, char** argv);

  [[nodiscard]] bool was_given(const std::string& option) const;

 private:
  std::string usage_;
  std::string operand_name_;
  po::options_description options_{"Options", 100};
  po::options_description operands_;
  po::positional_options_description positions_;
  po::variables_map values_;
};

/// Runs a program's body. An error becomes one line on standard error and an exit code.
int run_program(const char* name, const std::function<int()>& body) noexcept;

}  // namespace candle
