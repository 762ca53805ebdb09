#include "cohort.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "candle/head/head_settings.hpp"
#include "candle/head/subject_atlas.hpp"

namespace candle {
namespace {
namespace fs = std::filesystem;

std::vector<Path> find_subjects(const Config& config) {
  std::vector<Path> subjects;
  for (const std::string& name : config.texts("heads.subjects")) {
    if (name.empty()) continue;
    const Path folder = config.resolve(name);
    if (!fs::is_directory(folder)) throw InputError(folder, "is not a folder, but heads.subjects names it");
    std::set<Path> found = {folder};
    if (!is_subject_folder(folder)) {
      found.clear();
      // FreeSurfer links its own templates into every subjects folder.
      for (const auto& entry : fs::directory_iterator(folder))
        if (is_subject_folder(entry.path()) && !entry.path().filename().string().starts_with("fsaverage"))
          found.insert(entry.path());
    }
    if (found.empty()) throw InputError(folder, "is neither a FreeSurfer subject nor a folder of them");
    subjects.insert(subjects.end(), found.begin(), found.end());
  }
  return subjects.empty() ? std::vector{Path()} : subjects;
}

}  // namespace

Cohort::Cohort(const Config& config)
    : subjects_(find_subjects(config)),
      count_(config.integer("heads.count", {.low = 0, .high = 1'000'000})),
      options_(read_head_options(config)),
      variation_(config),
      mistakes_(stored_mistakes(config)),
      seed_(config.seed()) {
  if (std::ranges::contains(mistakes_, Mistake::template_head)) {
    auto [subject, atlas, sensors] = load({});
    template_ = build_head(subject, std::move(atlas), std::move(sensors), options_.conductivity);
  }
  if (count_ == 0) count_ = static_cast<int>(subjects_.size());
  subjects_.resize(std::min<size_t>(subjects_.size(), count_));
  std::exception_ptr first_failure;
  for (; reference_index_ < subjects_.size(); ++reference_index_) {
    try {
      reference_ = load(subjects_[reference_index_]);
      return;
    } catch (const InputError&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  std::rethrow_exception(first_failure);
}

Cohort::Anatomy Cohort::load(const Path& folder) const {
  Anatomy anatomy;
  SubjectOptions options = options_.subject;
  options.folder = folder;
  anatomy.subject = load_subject(options);
  anatomy.atlas = load_atlas(anatomy.subject, options_.atlas, anatomy.subject.notes);
  Names fit_notes;
  anatomy.sensors = place_sensors(anatomy.subject, options_.sensors, fit_notes);
  return anatomy;
}

std::vector<HeadEntry> Cohort::entries() const {
  std::vector<HeadEntry> heads;
  for (int head = 0; head < count_; ++head) {
    const Path& folder = subjects_[head % subjects_.size()];
    const Path subject = folder.empty() ? template_folder().filename() : fs::canonical(folder);
    const std::string name = subject.filename().string();
    heads.push_back({.name = is_synthetic(head) ? fmt::format("synthetic-{}-{}", head, name) : name,
                     .subject = subject.string(),
                     .synthetic = is_synthetic(head)});
  }
  return heads;
}

HeadRecord Cohort::compute(int head) const {
  try {
    const size_t index = head % subjects_.size();
    auto [subject, atlas, sensors] = index == reference_index_ ? reference_ : load(subjects_[index]);
    if (atlas.names != reference_.atlas.names)
      throw InputError(subject.folder, "its atlas has other regions than that of {}",
                       reference_.subject.name);
    Random random(seed_, Purpose::head_shape, {head});
    if (is_synthetic(head)) deform(subject, sensors, variation_, random);
    // What a method would assume is the head as given, so with mistakes even a real one must differ from
    // that.
    const bool differs = is_synthetic(head) || !mistakes_.empty();
    const Sensors actual = differs ? misplaced(sensors, subject.shells.scalp, variation_, random) : sensors;
    const Conductivity conductivity =
        differs ? with_other_skull(options_.conductivity, variation_, random) : options_.conductivity;
    Head built = build_head(subject, atlas, actual, conductivity);

    const Index channels = built.lead_field.rows();
    Matrix wrong_gains(std::ssize(mistakes_) * channels, built.lead_field.cols());
    for (Index place = 0; const Mistake mistake : mistakes_) {
      if (mistake == Mistake::template_head && template_.atlas.names != atlas.names)
        throw InputError(subject.folder, "its atlas has other regions than the template's");
      wrong_gains.middleRows(channels * place++, channels) =
          mistake == Mistake::template_head
              ? template_.gain()
              : build_head(subject, atlas, mistake == Mistake::conductivity ? actual : sensors,
                           mistake == Mistake::electrodes ? conductivity : options_.conductivity)
                    .gain();
    }
    return {.lead_field = std::move(built.lead_field),
            .area = built.regions.area,
            .position = built.regions.position,
            .electrodes = built.sensors.positions,
            .skipped = false,
            .note = fmt::format("{}", fmt::join(built.notes, " ")),
            .wrong_gains = std::move(wrong_gains)};
  } catch (const InputError& error) {
    const Index channels = std::ssize(reference_.sensors.names);
    const Index regions = std::ssize(reference_.atlas.names);
    return {.lead_field = Matrix::Zero(channels, regions),
            .area = Vector::Zero(regions),
            .position = Points(regions, Point::Zero()),
            .electrodes = Points(channels, Point::Zero()),
            .skipped = true,
            .note = error.what(),
            .wrong_gains = Matrix::Zero(std::ssize(mistakes_) * channels, regions)};
  }
}

}  // namespace candle
