#include "common/command_line.hpp"

#include <malloc.h>

#include <iostream>
#include <utility>

#include "candle/core/error.hpp"
#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"

namespace candle {

CommandLine::CommandLine(std::string usage) : usage_(std::move(usage)) {
  add()("help,h", "show this help")("version", "show the version");
}

void CommandLine::add_operands(std::string name, Names& values, int most) {
  operand_name_ = std::move(name);
  operands_.add_options()("operand", po::value(&values));
  positions_.add("operand", most);
}

void CommandLine::add_threads(const char* help) {
  add()("threads", po::value<int>()->value_name("N")->notifier([](int count) {
    if (count < 1 || count > 4096) throw InputError("--threads", "is {}, but must be from 1 to 4096", count);
    set_thread_count(count);
  }),
        help);
}

bool CommandLine::parse(int argc, char** argv) {
  po::options_description all;
  all.add(options_).add(operands_);
  // No abbreviations: a new option must not change what an old script means.
  const int style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
  po::store(po::command_line_parser(argc, argv).options(all).positional(positions_).style(style).run(),
            values_);
  if (was_given("help")) std::cout << usage_ << "\n\n" << options_;
  if (was_given("version")) std::cout << CANDLE_VERSION << '\n';
  if (was_given("help") || was_given("version")) return false;
  if (!operand_name_.empty() && !was_given("operand")) throw po::error(operand_name_ + " is missing");
  po::notify(values_);
  return true;
}

bool CommandLine::was_given(const std::string& option) const {
  return values_.contains(option) && !values_[option].defaulted();
}

int run_program(const char* name, const std::function<int()>& body) noexcept {
  const auto report = [&](std::string_view message, const char* advice = "") {
    if (!message.empty()) inform("{}: {}{}", name, message, advice);
  };
  // Matrices of a few megabytes come and go all the time; returning each to the kernel costs more than
  // filling it.
  mallopt(M_MMAP_THRESHOLD, 16 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  try {
    return body();
  } catch (const po::error& error) {
    report(error.what(), "; see --help");
    return exit_bad_input;
  } catch (const InputError& error) {
    report(error.what());
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    report("out of memory");
  } catch (const std::exception& error) {
    report(split(error.what(), "\n").front());  // LibTorch appends a backtrace
  }
  return exit_failed;
}

}  // namespace candle
