#include "candle/formats/peak_database.hpp"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "candle/core/files.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

Names files_ending(const Path& folder, const std::string& ending) {
  Names found;
  for (const auto& entry : fs::directory_iterator(folder))
    if (const std::string name = entry.path().filename();
        !name.starts_with('.') && (name.ends_with(ending) || name.ends_with(ending + ".gz")))
      found.push_back(name);
  std::ranges::sort(found);
  return found;
}

Path only_file_ending(const Path& folder, const std::string& ending) {
  const Names found = files_ending(folder, ending);
  if (found.empty()) throw InputError(folder, "holds no *{}", ending);
  if (found.size() > 1)
    throw InputError(folder, "must hold one *{}, but has {}", ending, list_briefly(found));
  return folder / found.front();
}

using Fields = std::vector<std::string_view>;

/// Takes a row off the front of `text`. Unlike `parse_table` it copies nothing, and it lets a quoted field
/// hold tabs and line breaks, as titles of papers do.
void take_row(std::string_view& text, Fields& fields) {
  fields.clear();
  bool quoted = false;
  for (size_t start = 0, i = 0;; ++i) {
    const bool at_end = i == text.size();
    if (!at_end && text[i] == '"' && text[start] == '"') quoted = !quoted;
    if (!at_end && (quoted || (text[i] != '\t' && text[i] != '\n'))) continue;
    const std::string_view field = trimmed(text.substr(start, i - start));
    fields.push_back(field.size() > 1 && field.front() == '"' ? field.substr(1, field.size() - 2) : field);
    start = i + 1;
    if (at_end || text[i] == '\n') {
      text.remove_prefix(std::min(start, text.size()));
      return;
    }
  }
}

/// Calls `visit` with the named columns of each row of a TSV file.
void for_each_row(const Path& file, const Names& columns, const std::function<void(const Fields&)>& visit) {
  const std::string content = read_text(file);
  std::string_view text = trimmed(content);
  Fields fields;
  take_row(text, fields);
  std::vector<size_t> places;
  for (const std::string& column : columns) {
    places.push_back(std::ranges::find(fields, column, lower_case) - fields.begin());
    if (places.back() == fields.size())
      throw InputError(file, "has no column '{}' among the tab-separated names of its first line", column);
  }
  Fields chosen(columns.size());
  while (!text.empty()) {
    take_row(text, fields);
    if (std::ranges::all_of(fields, &std::string_view::empty)) continue;
    for (size_t i = 0; i < places.size(); ++i) chosen[i] = places[i] < fields.size() ? fields[places[i]] : "";
    visit(chosen);
  }
}

std::vector<Points> read_peaks(const Path& metadata, const Path& coordinates) {
  std::unordered_map<std::string, size_t> studies;
  for_each_row(metadata, {"id"}, [&](const Fields& row) {
    if (!studies.try_emplace(std::string(row[0]), studies.size()).second)
      throw InputError(metadata, "lists the study '{}' twice", row[0]);
  });
  std::vector<Points> peaks(studies.size());
  for_each_row(coordinates, {"id", "x", "y", "z"}, [&](const Fields& row) {
    const auto study = studies.find(std::string(row[0]));
    if (study == studies.end())
      throw InputError(coordinates, "names the study '{}', which the metadata lack", row[0]);
    Point& peak = peaks[study->second].emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      const auto value = parse_number(row[axis + 1]);
      if (!value) throw InputError(coordinates, "study {}: '{}' is not a number", row[0], row[axis + 1]);
      peak[axis] = *value * millimetre;
    }
  });
  return peaks;
}

}  // namespace

bool is_peak_database(const Path& folder) { return !files_ending(folder, "coordinates.tsv").empty(); }

PeakDatabase read_peak_database(const Path& folder) {
  const Path features = only_file_ending(folder, "features.npz");
  const std::string vocabulary = read_text(only_file_ending(folder, "vocabulary.txt"));
  PeakDatabase database;
  database.peaks =
      read_peaks(only_file_ending(folder, "metadata.tsv"), only_file_ending(folder, "coordinates.tsv"));
  for (const auto line : words(vocabulary, "\n")) database.terms.emplace_back(trimmed(line));
  database.usage = read_sparse_npz(features);
  if (database.usage.rows() != std::ssize(database.peaks) ||
      database.usage.cols() != std::ssize(database.terms))
    throw InputError(features, "is {} by {}, but there are {} studies and {} terms", database.usage.rows(),
                     database.usage.cols(), database.peaks.size(), database.terms.size());
  return database;
}

}  // namespace candle
