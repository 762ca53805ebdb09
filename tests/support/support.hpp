#pragma once

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <cstdlib>
#include <string>

#include "candle/core/error.hpp"
#include "candle/core/matrix.hpp"
#include "candle/core/random.hpp"

namespace candle {

/// An empty folder that goes away again.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = (std::filesystem::temp_directory_path() / "candle-XXXXXX").string();
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path_ = pattern;
  }
  ~ScratchFolder() { std::filesystem::remove_all(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] Path operator/(const Path& name) const { return path_ / name; }

 private:
  Path path_;
};

inline Matrix normal_matrix(Index rows, Index columns, int seed) {
  Random random(seed, Purpose::test);
  Matrix values(rows, columns);
  for (float& value : values.reshaped()) value = static_cast<float>(random.normal());
  return values;
}

template <class A, class B>
double relative_error(const A& actual, const B& expected) {
  return (actual.template cast<double>() - expected.template cast<double>()).norm() /
         expected.template cast<double>().norm();
}

/// Runs `check` with the kernels of each instruction set that this machine has.
template <class Check>
void for_each_instruction_set(const Check& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO(std::string(hwy::TargetName(target)));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace candle

#define CHECK_REFUSED(expression, words) \
  CHECK_THROWS_WITH_AS(std::ignore = (expression), doctest::Contains(words), candle::InputError)
