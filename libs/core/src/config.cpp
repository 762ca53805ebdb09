#include "candle/core/config.hpp"

#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <embedded/default_settings.hpp>
#include <functional>
#include <set>

#include "candle/core/files.hpp"

namespace candle {
namespace {

using LeafVisitor = std::function<void(const std::string& key, const YAML::Node& value)>;

void visit_leaves(const YAML::Node& node, const std::string& key, const LeafVisitor& visit, int depth = 0) {
  constexpr int deepest_key = 4;  // also ends the descent into an alias of itself
  if (!node.IsMap() || depth == deepest_key) {
    visit(key, node);
    return;
  }
  for (const auto& entry : node)
    visit_leaves(entry.second, (key.empty() ? "" : key + ".") + entry.first.Scalar(), visit, depth + 1);
}

Names items_of(const YAML::Node& node) {
  if (node.IsNull()) return {};
  return node.IsSequence() ? node.as<Names>() : Names{node.as<std::string>()};
}

bool within(const std::string& key, const std::string& section) {
  return key == section || key.starts_with(section + ".");
}

bool within_any(const std::string& key, const Names& sections) {
  return std::ranges::any_of(sections, [&](const auto& section) { return within(key, section); });
}

bool same_item(const std::string& a, const std::string& b) {
  const auto number = parse_number(a);
  return a == b || (number && number == parse_number(b));
}

std::string describe(Range range) {
  if (range.high == Range().high)
    return range.low == Range().low ? "" : fmt::format(" of at least {}", range.low);
  return fmt::format(" from {} to {}", range.low, range.high);
}

}  // namespace

Config::Config() {
  visit_leaves(
      YAML::Load(std::string(embedded::default_settings)), "", [&](const auto& key, const auto& node) {
        values_[key] = {.items = items_of(node), .is_list = node.IsSequence(), .origin = "default settings"};
      });
}

Config Config::load(const Path& file, const Names& overrides) {
  Config config = from_yaml(read_bytes(file), file);
  for (const auto& assignment : overrides) config.set(assignment);
  return config;
}

Config Config::from_yaml(const std::string& text, const Path& origin) {
  Config config;
  for (auto& [key, value] : config.values_) value.origin = origin;
  config.merge(text, "", origin);
  return config;
}

void Config::set(const std::string& assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0)
    throw InputError("--set", "'{}' is not KEY=VALUE", assignment);
  merge(assignment.substr(equals + 1), assignment.substr(0, equals), "--set");
}

void Config::merge(const std::string& text, const std::string& prefix, const Path& origin) {
  Names keys;
  for (const auto& [key, value] : values_) keys.push_back(key);
  std::set<std::string> seen;
  const auto assign = [&](const std::string& key, const YAML::Node& node) {
    const auto known = values_.find(key);
    if (known == values_.end()) {
      const auto member = std::ranges::find_if(keys, [&](const auto& name) { return within(name, key); });
      if ((key.empty() || member != keys.end()) && node.IsNull()) return;
      if (key.empty()) throw InputError(origin, "is not a YAML file of 'key: value' settings");
      throw InputError(origin, "unknown key '{}'; did you mean '{}'?", key,
                       member != keys.end() ? *member : nearest_word(key, keys));
    }
    if (!seen.insert(key).second) throw InputError(origin, "the key '{}' is given twice", key);
    known->second = {.items = items_of(node), .is_list = node.IsSequence(), .origin = origin};
  };
  try {
    const auto documents = YAML::LoadAll(text);
    if (documents.empty()) assign(prefix, YAML::Node());
    for (const auto& document : documents) visit_leaves(document, prefix, assign);
  } catch (const YAML::Exception& error) {
    throw InputError(origin, "line {}: {}", error.mark.line + 1, error.msg);
  }
}

void Config::reject(const std::string& key, const std::string& cause) const {
  const Value& value = values_.at(key);
  throw InputError(value.origin, "{} is '{}' but {}", key, fmt::join(value.items, ", "), cause);
}

const Names& Config::texts(const std::string& key) const { return values_.at(key).items; }

std::string Config::text(const std::string& key) const {
  const Names& items = texts(key);
  if (items.size() > 1) reject(key, "must be a single value");
  return items.empty() ? "" : items.front();
}

std::string Config::choice(const std::string& key, const Names& allowed) const {
  std::string value = text(key);
  if (!std::ranges::contains(allowed, value))
    reject(key, fmt::format("must be one of {}", fmt::join(allowed, ", ")));
  return value;
}

bool Config::flag(const std::string& key) const {
  bool value = false;
  if (!YAML::convert<bool>::decode(YAML::Node(text(key)), value)) reject(key, "must be true or false");
  return value;
}

std::vector<double> Config::numbers(const std::string& key, size_t count, Range range) const {
  std::vector<double> result;
  for (const auto& item : texts(key))
    if (const auto value = parse_number(item); value && *value >= range.low && *value <= range.high)
      result.push_back(*value);
  if (result.empty() || result.size() != texts(key).size() || (count != 0 && result.size() != count)) {
    const std::string list = count == 0 ? "a list of numbers" : fmt::format("a list of {} numbers", count);
    reject(key, "must be " + (count == 1 ? "a number" : list) + describe(range));
  }
  return result;
}

double Config::number(const std::string& key, Range range) const { return numbers(key, 1, range).front(); }

int Config::integer(const std::string& key, Range range) const {
  range.high = std::min<double>(range.high, std::numeric_limits<int>::max());
  const double value = number(key, range);
  if (value != std::floor(value)) reject(key, "must be a whole number");
  return static_cast<int>(value);
}

std::uint64_t Config::seed() const {
  std::uint64_t value = 0;
  if (!YAML::convert<std::uint64_t>::decode(YAML::Node(text("seed")), value))
    reject("seed", "must be a whole number of at least 0");
  return value;
}

Range Config::interval(const std::string& key, Range range) const {
  const auto ends = numbers(key, 2, range);
  if (ends[0] > ends[1]) reject(key, "must give the lower end first");
  return {.low = ends[0], .high = ends[1]};
}

Path Config::resolve(const Path& name) const { return Path(text("data")) / name; }

std::string Config::yaml() const {
  const YAML::Node root(YAML::NodeType::Map);
  for (const auto& [key, value] : values_) {
    YAML::Node node = root;
    for (const auto part : split(key, ".")) node.reset(node[std::string(part)]);
    node = value.is_list ? YAML::Node(value.items) : YAML::Node(text(key));
    if (value.is_list) node.SetStyle(YAML::EmitterStyle::Flow);
  }
  return YAML::Dump(root) + '\n';
}

std::optional<std::string> Config::first_difference(const Config& other, const Names& sections) const {
  const auto given = [](Names items) {
    std::erase(items, "");
    return items;
  };
  for (const auto& [key, value] : values_)
    if (within_any(key, sections) &&
        !std::ranges::equal(given(value.items), given(other.texts(key)), same_item))
      return key;
  return std::nullopt;
}

void Config::adopt(const Config& other, const Names& sections) {
  for (auto& [key, value] : values_)
    if (within_any(key, sections)) value = other.values_.at(key);
}

}  // namespace candle
