#include "candle/signal/channel_names.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace candle {

namespace {

bool is_common_reference(std::string_view key) {
  static const Names references = {"ref", "le",  "re", "ar",  "av",  "avg",
                                   "car", "cms", "g2", "a12", "m12", "aa"};
  return std::ranges::contains(references, key);
}

/// In lower case, with today's names, and without the prefix that says what kind of signal it is.
Names parts_of(std::string_view name) {
  static const std::map<std::string_view, std::string> renamed = {
      {"t3", "t7"}, {"t4", "t8"}, {"t5", "p7"}, {"t6", "p8"}};
  const std::string lower = lower_case(name);
  Names parts;
  for (const auto part : words(lower, " \t.-_:"))
    parts.push_back(renamed.contains(part) ? renamed.at(part) : std::string(part));
  if (parts.size() > 1 && (parts.front() == "eeg" || parts.front() == "pol")) parts.erase(parts.begin());
  return parts;
}

std::string letters_and_digits(std::string_view name) {
  std::string squeezed = lower_case(name);
  std::erase_if(squeezed, [](char letter) { return letter == ' ' || letter == '_'; });
  return squeezed;
}

}  // namespace

bool is_ear(std::string_view key) { return key == "a1" || key == "a2" || key == "m1" || key == "m2"; }

std::string electrode_key(std::string_view name) {
  Names parts = parts_of(name);
  if (parts.size() > 1 && (is_common_reference(parts.back()) || is_ear(parts.back()))) parts.pop_back();
  std::string key;
  for (const auto& part : parts) key += (key.empty() ? "" : "-") + part;
  return key;
}

ElectrodePair electrode_pair(std::string_view name) {
  Names parts = parts_of(name);
  parts.resize(std::max<size_t>(parts.size(), 2));
  return {.active = parts[0], .reference = is_common_reference(parts[1]) ? "" : parts[1]};
}

std::string channel_type(std::string_view name) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 14> marks = {{
      {"eog", "eog"},
      {"veog", "eog"},
      {"heog", "eog"},
      {"ecg", "ecg"},
      {"ekg", "ecg"},
      {"emg", "emg"},
      {"status", "stim"},
      {"trig", "stim"},
      {"sti ", "stim"},
      {"resp", "misc"},
      {"temp", "misc"},
      {"sao2", "misc"},
      {"spo2", "misc"},
      {"event", "misc"},
  }};
  const std::string lower = lower_case(trimmed(name));
  const std::string key = electrode_key(name);
  for (const auto& [mark, type] : marks)
    if (lower.starts_with(mark) || key.starts_with(mark)) return std::string(type);
  return "eeg";
}

std::vector<std::optional<int>> match_electrodes(const Names& wanted, const Names& available) {
  std::map<std::string, int> by_name;
  std::map<std::string, int> by_key;
  std::map<std::string, int> by_letters;
  for (int i = 0; i < std::ssize(available); ++i) {
    by_name.try_emplace(available[i], i);
    by_key.try_emplace(electrode_key(available[i]), i);
    by_letters.try_emplace(letters_and_digits(available[i]), i);
  }
  std::vector<std::optional<int>> matches(wanted.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (const auto same = by_name.find(wanted[i]); same != by_name.end())
      matches[i] = same->second;
    else if (const auto alike = by_key.find(electrode_key(wanted[i])); alike != by_key.end())
      matches[i] = alike->second;
    else if (const auto near = by_letters.find(letters_and_digits(wanted[i])); near != by_letters.end())
      matches[i] = near->second;
  }
  return matches;
}

}  // namespace candle
