#pragma once

#include "candle/formats/recordings.hpp"

// What `open_recording` chooses among.

namespace candle {

/// EDF, EDF+ or BDF. Slower signals are resampled to the fastest one's rate.
RecordingFile open_edf(const Path& file);

RecordingFile open_brainvision(const Path& header);

/// Raw data, epochs or averages, with the later parts of a split file.
RecordingFile open_fif(const Path& file);

RecordingFile open_eeglab(const Path& file);

/// [channels, samples] or [trials, channels, samples].
RecordingFile open_npy(const Path& file, const ArrayOptions& options);

/// The table of a NumPy array's channels, if one lies beside it.
std::optional<Path> find_channel_table(const Path& array);

/// Refuses a rate that no recorder has, and so keeps times and sample numbers within range.
double checked_rate(double rate, const Path& file);

}  // namespace candle
