#include "candle/signal/channel_names.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace candle {

std::string electrode_key(std::string_view name) {
  static const Names references = {"ref", "le", "re", "ar", "av", "avg", "car", "cms",
                                   "g2",  "a1", "a2", "m1", "m2", "a12", "m12", "aa"};
  static const std::map<std::string_view, std::string> renamed = {
      {"t3", "t7"}, {"t4", "t8"}, {"t5", "p7"}, {"t6", "p8"}};

  const std::string lower = lower_case(name);
  auto parts = words(lower, " \t.-_:");
  if (parts.size() > 1 && parts.front() == "eeg") parts.erase(parts.begin());
  if (parts.size() > 1 && std::ranges::find(references, parts.back()) != references.end()) parts.pop_back();
  std::string key;
  for (const auto part : parts) {
    if (!key.empty()) key += '-';
    key += renamed.contains(part) ? renamed.at(part) : std::string(part);
  }
  return key;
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
  for (int i = 0; i < std::ssize(available); ++i) {
    by_name.try_emplace(available[i], i);
    by_key.try_emplace(electrode_key(available[i]), i);
  }
  std::vector<std::optional<int>> matches(wanted.size());
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (const auto same = by_name.find(wanted[i]); same != by_name.end())
      matches[i] = same->second;
    else if (const auto alike = by_key.find(electrode_key(wanted[i])); alike != by_key.end())
      matches[i] = alike->second;
  }
  return matches;
}

}  // namespace candle
