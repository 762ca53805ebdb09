#include "common/head_options.hpp"

#include <algorithm>

namespace candle {
namespace {

Conductivity parse_conductivity(const std::string& text) {
  std::vector<double> values;
  for (const auto field : split(text, ",")) values.push_back(parse_number(field).value_or(0));
  const auto in_range = [](double value) {
    return value >= Conductivity::lowest && value <= Conductivity::highest;
  };
  if (values.size() != 3 || !std::ranges::all_of(values, in_range))
    throw InputError("--conductivity", "is '{}', but must be brain,skull,scalp, each from {} to {} S/m", text,
                     Conductivity::lowest, Conductivity::highest);
  return {.brain = values[0], .skull = values[1], .scalp = values[2]};
}

}  // namespace

void add_head_options(CommandLine& command_line, HeadOptions& options,
                      const std::string& default_electrodes) {
  auto add = command_line.add();
  add("subject", po::value<std::string>()->value_name("DIR")->notifier([&](const auto& folder) {
    if (folder.empty()) throw InputError("--subject", "is empty");
    options.subject.folder = folder;
  }),
      "a FreeSurfer subject, or a folder of meshes (default: the fsaverage template)");
  const auto files_into = [](std::vector<Path>& files) {
    return [&files](const std::string& list) {
      for (const auto name : words(list, ",")) files.emplace_back(name);
    };
  };
  add("cortex",
      po::value<std::string>()->value_name("LEFT,RIGHT|BOTH")->notifier(files_into(options.subject.cortex)),
      "cortex meshes, in place of the subject's");
  add("shells",
      po::value<std::string>()->value_name("A,B,C|FILE")->notifier(files_into(options.subject.shells)),
      "inner skull, outer skull and scalp, or a -bem.fif, in place of the subject's");
  add("mri", po::value<std::string>()->value_name("FILE")->notifier([&](const auto& file) {
    options.subject.mri = file;
  }),
      "a T1 in MGZ or NIfTI, from which missing shells are made");
  add("atlas", po::value(&options.atlas)->value_name("NAME|PATH"),
      "the subject's label/?h.NAME.annot, or an .annot or .label.gii (default: 994 regions of equal area)");
  add("electrodes", po::value(&options.sensors.electrodes)->value_name("FILE|NAME"),
      ("positions, or a standard cap (default: " + default_electrodes + ")").c_str());
  add("trans", po::value(&options.sensors.trans)->value_name("FILE|identity"),
      "head to MRI as a -trans.fif, or identity for positions in the surfaces' frame (default: fitted)");
  add("conductivity", po::value<std::string>()->value_name("A,B,C")->notifier([&](const auto& text) {
    options.conductivity = parse_conductivity(text);
  }),
      "brain, skull and scalp in S/m (default: 0.3,0.006,0.3)");
  add("ico", po::value(&options.subject.subdivisions)->value_name("N")->notifier([](int level) {
    if (level < 3 || level > 5) throw InputError("--ico", "is {}, but must be 3, 4 or 5", level);
  }),
      "shells of 642, 2562 or 10242 vertices for 3, 4 or 5 (default: 4)");
}

std::string given_head_option(const CommandLine& command_line) {
  for (const char* option :
       {"subject", "cortex", "shells", "mri", "atlas", "electrodes", "trans", "conductivity", "ico"})
    if (command_line.was_given(option)) return std::string("--") + option;
  return "";
}

}  // namespace candle
