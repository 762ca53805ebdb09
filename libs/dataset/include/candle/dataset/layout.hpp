#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "candle/core/config.hpp"
#include "candle/core/matrix.hpp"
#include "candle/dynamics/patterns.hpp"

namespace candle {

enum class Split : std::uint8_t { training, validation, test };

inline constexpr std::array all_splits = {Split::training, Split::validation, Split::test};

/// What a method may have wrong about a head: its skull's conductivity, where its sensors are, both of these,
/// or all of its anatomy.
enum class Mistake : std::uint8_t { none, conductivity, electrodes, both, template_head };

inline constexpr std::array mistake_names = {"none", "conductivity", "electrodes", "both", "template"};

/// Those that `heads.mistakes` names.
std::vector<Mistake> stored_mistakes(const Config& config);

struct HeadEntry {
  std::string name;
  std::string subject;  ///< the real one that it is, or is made from
  bool synthetic = false;
  Split split = Split::training;
  int connectome = 0;
};

struct SimulationEntry {
  int pattern = 0;
  int condition = 0;
  int trial = 0;
  Split split = Split::training;
  int connectome = 0;  ///< it belongs to the heads that have the same
};

/// All of a data set that is known before anything is computed.
struct Catalogue {
  Config config;
  Names channels;
  Names channel_types;  ///< as in a Problem
  Names regions;
  Neighbours neighbours;  ///< of the regions
  Names connectomes;      ///< where each came from
  Matrix recorded_noise;  ///< [channels, samples] at `rate`
  std::vector<HeadEntry> heads;
  std::vector<Pattern> patterns;
  std::vector<int> held_out_patterns;
  std::vector<SimulationEntry> simulations;
  Index samples = 0;                  ///< of each simulation
  double rate = 0;                    ///< Hz
  std::uint32_t inputs_checksum = 0;  ///< of what was read from outside files
};

struct HeadRecord {
  /// [channels, regions]: the L of X = L Y.
  [[nodiscard]] Matrix gain() const { return lead_field * area.asDiagonal(); }
  [[nodiscard]] std::uint32_t checksum() const;

  Matrix lead_field;
  Vector area;
  Points position;
  Points electrodes;
  bool skipped = false;
  std::string note;         ///< why it was skipped, or what was repaired
  Matrix wrong_gains = {};  ///< [stored mistakes x channels, regions]
};

/// Band-passed activity in mV, as `values` [samples, regions] times each region's `scale`.
struct SimulationRecord {
  [[nodiscard]] std::uint32_t checksum() const;

  Eigen::Matrix<std::int16_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> values;
  Vector scale;
};

/// The sections of a configuration that decide a data set's values.
const Names& dataset_sections();

Path dataset_file(const Path& folder);

/// About how large the file is.
double dataset_bytes(const Catalogue& catalogue);

/// Throws an InputError if `folder` has less than `bytes` free.
void require_space(const Path& folder, double bytes);

/// Writes the catalogue, and claims the space for every record. The file's structure never changes
/// afterwards, so a killed writer cannot damage it.
void create_dataset(const Path& folder, const Catalogue& catalogue);

}  // namespace candle
