#include "source_patterns.hpp"

#include <optional>

#include "candle/core/log.hpp"
#include "candle/core/threads.hpp"
#include "candle/dynamics/map_patterns.hpp"
#include "candle/formats/peak_database.hpp"
#include "map_files.hpp"

namespace candle {
namespace {

/// What a folder holds: maps, and for a database its terms too.
struct Collection {
  NamedMaps maps;
  std::optional<NamedMaps> terms;
};

Collection from_database(const Path& folder, const MapSpace& space, int term_count) {
  const PeakDatabase database = read_peak_database(folder);
  const Eigen::ArrayX3f positions = as_columns(space.positions()).transpose().cast<float>();
  Matrix maps(database.peaks.size(), positions.rows());
  parallel_for(maps.rows(),
               [&](Index study) { maps.row(study) = map_of_peaks(database.peaks[study], positions); });
  NamedMaps terms = term_maps(maps, database.usage, database.terms, term_count);
  return {.maps = {.names = {}, .values = std::move(maps)}, .terms = std::move(terms)};
}

/// A thread holds one file at a time, and only its regions' means are kept. A file that cannot be read is
/// reported and left flat, unless none can be.
NamedMaps from_files(const World& world, const std::vector<MapFile>& files, const MapSpace& space) {
  NamedMaps maps;
  Names failures(files.size());
  world.agree([&] {
    maps.values = Matrix::Zero(std::ssize(files), std::ssize(space.positions()));
    const Index turns = divide_up(std::ssize(files) - world.rank(), world.size());
    std::optional<Progress> progress;
    if (world.is_root()) progress.emplace("maps", turns);
    parallel_for(turns, [&](Index turn) {
      const Index index = turn * world.size() + world.rank();
      try {
        maps.values.row(index) = space.read(files[index]);
        standardise(maps.values.row(index));
      } catch (const InputError& error) {
        failures[index] = error.what();
      }
      if (progress) progress->advance();
    });
  });
  world.sum(std::span(maps.values.data(), maps.values.size()));
  world.agree([&] {
    std::erase(failures, "");
    if (!failures.empty() && maps.values.isZero()) throw InputError(failures.front());
    for (const std::string& failure : failures) inform("Left out a map: {}", failure);
  });
  for (const MapFile& file : files) maps.names.push_back(file.name);
  return maps;
}

void remove_flat(NamedMaps& maps, const Path& folder) {
  Index kept = 0;
  for (Index row = 0; row < maps.values.rows(); ++row) {
    if (maps.values.row(row).isZero()) continue;
    if (!maps.names.empty()) maps.names[kept] = maps.names[row];
    maps.values.row(kept++) = maps.values.row(row);
  }
  if (kept == 0) throw InputError(folder, "all its maps are flat on the cortex; are they in MNI space?");
  maps.values.conservativeResize(kept, Eigen::NoChange);
}

Collection collect(const World& world, const Config& config, const std::string& key, const MapSpace& space,
                   int term_count) {
  Path folder;
  Collection collection;
  std::vector<MapFile> files;
  world.agree([&] {
    folder = config.resolve(config.text(key));
    if (!std::filesystem::is_directory(folder))
      throw InputError(folder, "is not a folder, but {} names it", key);
    if (is_peak_database(folder))
      collection = from_database(folder, space, term_count);
    else
      files = find_maps(folder);
  });
  if (!files.empty()) collection.maps = from_files(world, files, space);
  world.agree([&] { remove_flat(collection.maps, folder); });
  return collection;
}

/// A database's terms; else maps stand for terms, as many as are wanted and evenly spaced.
NamedMaps terms_of(const Collection& collection, int count) {
  if (collection.terms) return *collection.terms;
  const Matrix& maps = collection.maps.values;
  NamedMaps terms{.names = {}, .values = Matrix(std::min<Index>(count, maps.rows()), maps.cols())};
  for (Index term = 0; term < terms.values.rows(); ++term) {
    const Index row = term * maps.rows() / terms.values.rows();
    terms.names.push_back(collection.maps.names[row]);
    terms.values.row(term) = maps.row(row);
  }
  return terms;
}

std::vector<Pattern> map_patterns(const World& world, const Config& config, const Cohort::Anatomy& anatomy) {
  std::optional<MapRecipe> recipe;
  std::optional<MapSpace> space;
  int term_count = 0;
  bool has_terms = false;
  world.agree([&] {
    recipe.emplace(config);
    has_terms = !config.text("sources.terms").empty();
    term_count = config.integer("sources.term_count", {.low = 1, .high = 5000});
    space.emplace(anatomy.subject, anatomy.atlas);
  });
  std::optional<NamedMaps> terms;
  if (has_terms) terms = terms_of(collect(world, config, "sources.terms", *space, term_count), term_count);
  Collection collection = collect(world, config, "sources.maps", *space, term_count);
  std::vector<Pattern> patterns;
  world.agree([&] {
    if (!terms) terms = terms_of(collection, term_count);
    patterns = patterns_from_maps(std::move(collection.maps.values), *terms, space->positions(), *recipe);
  });
  return patterns;
}

std::vector<Pattern> random_patterns(const Config& config, const Cohort::Anatomy& anatomy) {
  const Range patches = config.interval("sources.patches", {.low = 1, .high = 100});
  const Range extent = config.interval("sources.extent", {.low = 1e-4, .high = 0.5});
  const Neighbours neighbours = region_neighbours(anatomy.subject.cortex.mesh, anatomy.atlas);
  std::vector<Pattern> patterns(pattern_count(config));
  for (int index = 0; index < std::ssize(patterns); ++index) {
    Random random(config.seed(), Purpose::source_pattern, {index});
    patterns[index] = {.name = fmt::format("random-{}", index),
                       .regions = random_patches(neighbours, patches, extent, random),
                       .cluster = index};
  }
  return patterns;
}

}  // namespace

std::vector<Pattern> make_patterns(const World& world, const Config& config, const Cohort::Anatomy& anatomy) {
  int backgrounds = 0;
  std::vector<Pattern> patterns;
  world.agree([&] {
    backgrounds = config.integer("sources.backgrounds", {.low = 0, .high = 100'000});
    if (config.text("sources.maps").empty()) patterns = random_patterns(config, anatomy);
  });
  if (patterns.empty()) patterns = map_patterns(world, config, anatomy);
  patterns.resize(patterns.size() + backgrounds,
                  {.name = "background", .regions = {}, .cluster = no_cluster});
  return patterns;
}

}  // namespace candle
