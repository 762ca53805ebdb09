#include <algorithm>

#include "candle/core/log.hpp"
#include "candle/core/replacing.hpp"
#include "candle/head/head_cache.hpp"
#include "candle/head/ready_lead_field.hpp"
#include "candle/report/head_picture.hpp"
#include "common/head_options.hpp"

namespace candle {
namespace {

std::string check_picture(const Subject& subject, const Sensors& sensors) {
  const Volume t1 = subject.t1.empty() ? Volume() : read_in_surface_frame(subject, subject.t1);
  const Index coils = std::ssize(sensors.coils);
  return draw_head_check(subject.shells, subject.cortex.mesh, subject.t1.empty() ? nullptr : &t1,
                         sensors.electrodes(), {sensors.names.begin() + coils, sensors.names.end()},
                         {sensors.positions.begin(), sensors.positions.begin() + coils})
      .png();
}

bool holds(const Path& file, const Head& head) {
  try {
    const Head stored = read_head(file);
    return stored.configuration == head.configuration &&
           std::ranges::equal(stored.lead_field.reshaped(), head.lead_field.reshaped());
  } catch (const InputError&) {
    return false;
  }
}

/// Another head in that place is kept under a number, as `cp --backup=numbered` would.
void save(const Path& out, const Head& head, const std::string& picture) {
  namespace fs = std::filesystem;
  const Workplace work(out);
  write_head(work.fresh(), head);
  const Path picture_file = Path(out).replace_extension() += "-check.png";
  if (fs::exists(out) && !fs::is_empty(out) && !holds(out, head)) {
    Path backup;
    for (int number = 1; backup.empty() || fs::exists(backup); ++number)
      backup = fmt::format("{}.~{}~", out.string(), number);
    if (fs::exists(picture_file)) fs::rename(picture_file, Path(backup) += "-check.png");
    fs::rename(out, backup);
    inform("The head that was in {} is now {}.", out.string(), backup.string());
  }
  fs::rename(work.fresh(), out);
  if (picture.empty()) return;
  write_bytes(work.fresh(), picture);
  fs::rename(work.fresh(), picture_file);
}

ExitCode run(int argc, char** argv) {
  HeadOptions options;
  options.sensors = {.electrodes = "biosemi64", .trans = "", .eeg = true, .meg = true};
  std::string out;
  std::string forward_file;
  std::string lead_field;
  std::string dipoles;
  CommandLine command_line(
      "usage: candle-head [OPTIONS] --out head.h5\n\n"
      "Computes the EEG or MEG lead field of one head, and draws head-check.png to check it by.");
  auto add = command_line.add();
  add("out", po::value(&out)->value_name("FILE")->required(), "the head file to write");
  add_head_options(command_line, options, options.sensors.electrodes);
  add("channels", po::value<std::string>()->value_name("eeg|meg|all")->notifier([&](const std::string& kind) {
    if (kind != "eeg" && kind != "meg" && kind != "all")
      throw InputError("--channels", "is '{}', but must be eeg, meg or all", kind);
    options.sensors.eeg = kind != "meg";
    options.sensors.meg = kind != "eeg";
  }),
      "which channels of a FIF file to use (default: all)");
  add("leadfield", po::value(&lead_field)->value_name("FILE"),
      "take this lead field instead of computing one: a -fwd.fif, or a matrix in .npy, .mat or text");
  add("dipoles", po::value(&dipoles)->value_name("FILE"),
      "the positions of that matrix's columns (default: the cortex's vertices, or the regions)");
  add("export", po::value(&forward_file)->value_name("NAME-fwd.fif"), "also write the lead field for MNE");
  add("no-picture", "do not draw the picture");
  command_line.add_threads("threads to use (default: every core)");
  add("no-cache", "compute afresh, and keep nothing in the cache");
  if (!command_line.parse(argc, argv)) return exit_done;

  if (lead_field.empty() && !dipoles.empty()) throw InputError("--dipoles", "needs --leadfield");
  if (!lead_field.empty() && !has_fif_extension(lead_field) && !command_line.was_given("electrodes"))
    throw InputError(lead_field, "needs --electrodes to say what its rows are");
  require_replaceable_by_head(out);
  if (!forward_file.empty() && std::filesystem::exists(forward_file))
    throw InputError(forward_file, "exists, and will not be replaced");

  HeadRequest request{.options = options};
  if (!command_line.was_given("no-picture")) request.draw = check_picture;
  const auto [head, picture, was_cached] = [&] {
    if (!lead_field.empty())
      return BuiltHead{.head = import_head(options, lead_field, dipoles), .picture = ""};
    return command_line.was_given("no-cache") ? build_head(request) : cached_head(request);
  }();
  save(out, head, picture);
  if (!forward_file.empty()) export_forward(forward_file, head);
  for (const auto& note : head.notes) log_line(note);
  inform("Wrote {}: {} channels x {} regions of {}{}.", out, head.lead_field.rows(), head.lead_field.cols(),
         head.subject, was_cached ? ", from the cache" : "");
  return exit_done;
}

}  // namespace
}  // namespace candle

int main(int argc, char** argv) {
  return candle::run_program("candle-head", [&] { return candle::run(argc, argv); });
}
