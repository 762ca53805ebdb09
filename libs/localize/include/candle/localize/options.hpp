#pragma once

#include <optional>
#include <string>

#include "candle/core/config.hpp"
#include "candle/formats/recordings.hpp"
#include "candle/head/head.hpp"

namespace candle {

/// Which parts of a recording are localised, and how they are filtered. Times are in seconds: from the event
/// in an epoch or an average, else from the start of the recording.
struct Selection {
  std::optional<Range> time;
  double window = 0;  ///< 0 for the method's own in a continuous recording, and for the whole of an epoch
  Names events;
  Path event_file;  ///< in place of the recording's own events
  std::optional<Range> epoch;
  std::optional<bool> average;                 ///< unset: if `events` are named
  std::optional<Range> baseline;               ///< gives the zero level and the noise
  bool keep_offset = false;                    ///< subtract no level at all
  std::optional<Range> noise_time;             ///< a quiet stretch of a continuous recording
  std::optional<Range> band;                   ///< Hz; unset for the method's own
  std::optional<std::vector<double>> notches;  ///< Hz; unset for the mains, if they hum
  bool filter = true;
};

/// What can be written besides sources.h5, peaks.tsv and summary.json.
inline const Names optional_outputs = {"report", "figure", "stc", "gifti", "label", "nifti"};

/// What may differ between the recordings of a batch.
struct LocalizeOptions {
  HeadOptions head;
  Path head_file;  ///< instead of `head`, if not empty
  bool use_cache = true;
  ArrayOptions array;
  std::string channels = "all";  ///< or eeg, meg, mag or grad
  Names bad_channels;
  Selection selection;
  Path noise_covariance;
  Path resection;
  Path contacts;
  std::string contacts_frame;  ///< scanner, surface or mni; empty to go by the file's name
  Names outputs = optional_outputs;
  bool all_activity = false;
  bool overwrite = false;
};

struct MethodOptions {
  std::string name = "candle";  ///< or one of `classical_methods`
  Path model;                   ///< empty for the shipped one
  std::optional<double> regularisation;
};

}  // namespace candle
