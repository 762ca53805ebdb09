#pragma once

#include <vector>

#include "candle/formats/fif.hpp"
#include "candle/signal/recording.hpp"

namespace candle {

inline constexpr Index most_channels = 2048;
inline constexpr Index most_samples = 100'000'000'000;  ///< of one channel

/// A recording, and what its files say besides.
struct RecordingFile : Recording {
  FifSensors sensors;        ///< its own positions, if it has any
  bool on_head_axes = true;  ///< whether those have x to the right, y to the nose and z up
  std::vector<Path> files;   ///< every file that was read
  Names notes;               ///< what was amiss
};

/// What a NumPy array does not say about itself.
struct ArrayOptions {
  Path channel_table;  ///< empty for the one beside it
  double rate = 0;     ///< Hz; 0 for the table's
};

/// EDF, BDF, BrainVision, FIF, EEGLAB or NumPy, by the file's name, with the sidecars that BIDS gives it. No
/// field that describes the patient is read.
RecordingFile open_recording(const Path& file, const ArrayOptions& array = {});

/// The recordings in a BIDS data set or any other folder, in order of their paths.
std::vector<Path> find_recordings(const Path& folder);

/// The file's name without its extension, and without ".gz".
std::string recording_stem(const Path& file);

/// A table with the columns `onset`, in seconds, and `trial_type` or the like; or the annotations of an EDF+.
std::vector<Event> read_events(const Path& file, Names& notes);

struct Covariance {
  Names channels;
  Eigen::MatrixXd values;  ///< in SI units, of a single trial
  Names bad_channels;
};

/// A -cov.fif.
Covariance read_fif_covariance(const Path& file);

}  // namespace candle
