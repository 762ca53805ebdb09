#include "brainvision_header.hpp"

#include <algorithm>

#include "candle/core/files.hpp"
#include "header_text.hpp"

namespace candle {

BrainVisionHeader::BrainVisionHeader(const Path& file) : file_(file) {
  const std::string text = read_text(file);
  std::string section;
  for (const auto raw_line : words(text, "\n")) {
    // Line by line, since a comment in another code page must not garble the units.
    const std::string line = as_utf8(trimmed(raw_line));
    const size_t equals = line.find('=');
    if (line.starts_with('[') && line.ends_with(']'))
      section = lower_case(line.substr(1, line.size() - 2));
    else if (!line.starts_with(';') && equals != std::string::npos)
      sections_[section].emplace_back(lower_case(trimmed(line.substr(0, equals))),
                                      trimmed(line.substr(equals + 1)));
  }
}

std::string BrainVisionHeader::text(const std::string& section, const std::string& key) const {
  if (sections_.contains(section))
    for (const auto& [name, value] : sections_.at(section))
      if (name == key) return value;
  return "";
}

Names BrainVisionHeader::values(const std::string& section) const {
  Names found;
  if (sections_.contains(section))
    for (const auto& entry : sections_.at(section)) found.push_back(entry.second);
  return found;
}

Path BrainVisionHeader::companion(const std::string& key, const std::string& usual_extension) const {
  std::string name = text("common infos", key);
  name.erase(0, name.find_last_of("/\\") + 1);
  if (name.starts_with("$b")) name.replace(0, 2, file_.stem());
  const Path named = file_.parent_path() / name;
  std::error_code unusable_name;
  for (const Path& candidate : {named, Path(file_).replace_extension(named.extension()),
                                Path(file_).replace_extension(usual_extension)})
    if (candidate != file_ && std::filesystem::is_regular_file(candidate, unusable_name)) return candidate;
  return name.empty() ? Path(file_).replace_extension(usual_extension) : named;
}

Names brainvision_fields(std::string_view value, size_t count) {
  Names fields;
  for (const auto part : split(value, ",")) {
    std::string& field = fields.emplace_back();
    for (size_t at = 0; at < part.size(); ++at) {
      const bool is_comma = part.substr(at).starts_with("\\1");
      field += is_comma ? ',' : part[at];
      if (is_comma) ++at;
    }
  }
  fields.resize(std::max(fields.size(), count));
  return fields;
}

}  // namespace candle
