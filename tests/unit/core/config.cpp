#include "candle/core/config.hpp"

#include "support/support.hpp"

namespace candle {

TEST_CASE("a file, then --set, replace the defaults") {
  Config config =
      Config::from_yaml("\xEF\xBB\xBFheads:\r\n  count: 5\r\nsources.count: 1e2\r\ntrain:\r\n", "a.yaml");
  config.set("heads.count=7");
  config.set("signal.band=[1, 30]");
  CHECK(config.integer("heads.count", {}) == 7);
  CHECK(config.integer("sources.count", {}) == 100);
  CHECK(config.interval("signal.band").high == 30);
  CHECK(config.number("signal.rate") == 500);
  CHECK(!Config::from_yaml(config.yaml(), "copy")
             .first_difference(config, {"heads", "sources", "signal", "dynamics"}));
  CHECK(Config().first_difference(config, {"signal"}) == "signal.band");
}

TEST_CASE("a bad setting is named, with where it came from") {
  const auto load = [](const char* text) { return Config::from_yaml(text, "a.yaml"); };
  CHECK_REFUSED(load("heads: {cuont: 3}"), "a.yaml: unknown key 'heads.cuont'; did you mean 'heads.count'?");
  CHECK_REFUSED(load("seed: 1\nseed: 2"), "given twice");
  CHECK_REFUSED(load("seed: [1"), "a.yaml: line");
  CHECK_REFUSED(load("just words"), "not a YAML file");
  CHECK_REFUSED(load("heads: &a {variation: *a}"), "unknown key");
  CHECK_REFUSED(load("heads.count: 2.5").integer("heads.count", {}),
                "heads.count is '2.5' but must be a whole number");
  CHECK_REFUSED(load("heads.count: -1").integer("heads.count", {.low = 0}), "from 0");
  CHECK_REFUSED(load("signal.band: [9, 1]").interval("signal.band"), "lower end first");
}

}  // namespace candle
