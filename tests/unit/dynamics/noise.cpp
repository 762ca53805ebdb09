#include <array>
#include <bit>

#include "candle/dynamics/integrator.hpp"
#include "support/support.hpp"

namespace candle {
namespace {

using Block = std::array<std::uint32_t, 4>;

/// As Salmon et al. (2011) define it.
Block threefry(Block x, const Block& key, unsigned rounds) {
  constexpr int rotations[8][2] = {{10, 26}, {11, 21}, {13, 27}, {23, 5},
                                   {6, 20},  {17, 11}, {25, 10}, {18, 20}};
  const std::array schedule = {key[0], key[1], key[2], key[3],
                               0x1BD11BDA ^ key[0] ^ key[1] ^ key[2] ^ key[3]};
  for (unsigned round = 0;; ++round) {
    if (round % 4 == 0) {
      for (unsigned i = 0; i < 4; ++i) x[i] += schedule[(round / 4 + i) % 5];
      x[3] += round / 4;
    }
    if (round == rounds) return x;
    for (unsigned pair = 0; pair < 2; ++pair) {
      std::uint32_t& partner = x[(round + pair) % 2 == 0 ? 1 : 3];
      x[2 * pair] += partner;
      partner = std::rotl(partner, rotations[round % 8][pair]) ^ x[2 * pair];
    }
  }
}

double plain_noise(std::uint64_t key, std::uint32_t step, std::uint32_t region) {
  const Block bits =
      threefry({region / 4, step, 0, 0},
               {static_cast<std::uint32_t>(key), static_cast<std::uint32_t>(key >> 32U), 0, 0}, 12);
  const std::uint32_t radius_bits = bits[region & 2U];
  const std::uint32_t angle_bits = bits[(region & 2U) + 1];
  const double radius = std::sqrt(-2 * std::log(((radius_bits >> 1U) | 1U) * 0x1p-31));
  const double angle =
      std::numbers::pi * (static_cast<std::int32_t>(angle_bits) * 0x1p-32 + (angle_bits & 1U));
  return radius * (region % 2 == 0 ? std::cos(angle) : std::sin(angle));
}

/// [steps, regions]
Eigen::ArrayXXd noise_table(std::uint64_t key, int steps, int regions) {
  Eigen::ArrayXXd table(steps, regions);
  for (int step = 0; step < steps; ++step)
    table.row(step) = Vector::Map(driving_noise(key, step, regions).data(), regions).cast<double>();
  return table;
}

TEST_CASE("the plain Threefry gives Random123's known answer") {
  CHECK(threefry({}, {}, 20) == Block{0x9c6ca96a, 0xe17eae66, 0xfc10ecd4, 0x5256a7d8});
}

TEST_CASE("the noise is Threefry-4x32-12 through Box and Muller's transform") {
  for_each_instruction_set([] {
    double worst = 0;
    for (const std::uint64_t key : {0ULL, 1ULL, 0xfedcba9876543210ULL}) {
      for (const int step : {0, 1, 21999}) {
        const std::vector<float> noise = driving_noise(key, step, 997);
        for (int region = 0; region < std::ssize(noise); ++region)
          worst = std::max(worst, std::abs(noise[region] - plain_noise(key, step, region)));
      }
    }
    CHECK(worst < 2e-5);
  });
}

TEST_CASE("the noise is normal, and independent between regions, steps and keys") {
  constexpr int size = 1000;
  constexpr double limit = 4.0 / size;  // four standard errors of a mean of products
  const Eigen::ArrayXXd x = noise_table(7, size, size);
  CHECK(std::abs(x.mean()) < limit);
  CHECK(std::abs(x.square().mean() - 1) < limit * std::numbers::sqrt2);
  CHECK(std::abs(x.cube().mean()) < limit * std::sqrt(15));
  CHECK(std::abs(x.square().square().mean() - 3) < limit * std::sqrt(96));
  for (const Eigen::ArrayXXd& y : {x, Eigen::ArrayXXd((x.square() - 1) / std::numbers::sqrt2)}) {
    for (const int lag : {1, 2, 3, 4}) {
      CHECK(std::abs((y.leftCols(size - lag) * y.rightCols(size - lag)).mean()) < limit);
      CHECK(std::abs((y.topRows(size - lag) * y.bottomRows(size - lag)).mean()) < limit);
    }
  }
  CHECK(std::abs((x * noise_table(8, size, size)).mean()) < limit);
}

}  // namespace
}  // namespace candle
