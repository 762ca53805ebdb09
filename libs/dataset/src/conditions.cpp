#include "candle/dataset/conditions.hpp"

#include <algorithm>

namespace candle {

Conditions::Conditions(const Config& config)
    : channels_(config.numbers("conditions.channels", 0, {.low = 0, .high = 10'000})),
      hardship_share_(config.number("conditions.hardship_share", {.low = 0, .high = 1})) {
  if (std::ranges::any_of(channels_, [](double count) { return count > 0 && count < 4; }))
    config.reject("conditions.channels", "must be 0, or at least 4");
  const auto add = [&](const std::string& name, bool DrawnConditions::* condition, bool is_hardship = true) {
    chances_.push_back({condition, config.number("conditions." + name, {.low = 0, .high = 1}), is_hardship});
  };
  add("flipped", &DrawnConditions::flipped, false);
  add("refolded", &DrawnConditions::refolded, false);
  add("coarser_atlas", &DrawnConditions::coarser_atlas, false);
  add("shorter", &DrawnConditions::shorter);
  add("longer", &DrawnConditions::longer);
  add("averaged", &DrawnConditions::averaged);
  add("correlated_background", &DrawnConditions::correlated_background);
  add("blink", &DrawnConditions::blink);
  add("muscle", &DrawnConditions::muscle);
  add("narrow_band", &DrawnConditions::narrow_band);
  add("noise_free", &DrawnConditions::noise_free);
  add("cleaned", &DrawnConditions::cleaned);
  add("covariance", &DrawnConditions::covariance);
}

DrawnConditions Conditions::draw(Random& random) const {
  DrawnConditions drawn{.channels = static_cast<int>(channels_[random.below(std::ssize(channels_))])};
  const bool is_hard = random.uniform() < hardship_share_;
  for (const Chance& chance : chances_)
    drawn.*chance.condition = random.uniform() < chance.value && (is_hard || !chance.is_hardship);
  drawn.longer = drawn.longer && !drawn.shorter;
  return drawn;
}

bool Conditions::change_shapes() const {
  return std::ranges::max(channels_) > 0 || std::ranges::any_of(chances_, [](const Chance& chance) {
           return chance.value > 0 && (chance.condition == &DrawnConditions::coarser_atlas ||
                                       chance.condition == &DrawnConditions::shorter ||
                                       chance.condition == &DrawnConditions::longer);
         });
}

bool Conditions::leave_activity() const {
  return std::ranges::all_of(chances_, [](const Chance& chance) {
    return chance.value == 0 || chance.condition == &DrawnConditions::flipped ||
           chance.condition == &DrawnConditions::refolded || chance.condition == &DrawnConditions::noise_free;
  });
}

}  // namespace candle
