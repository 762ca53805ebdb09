#pragma once

#include <optional>

#include "candle/formats/named_table.hpp"
#include "candle/formats/recordings.hpp"

namespace candle::bids {

/// The sidecar with this ending, such as "channels.tsv", that applies to a recording: the most specific in
/// its folder or, within a data set, in a folder above.
std::optional<Path> find_sidecar(const Path& recording, const std::string& ending);

/// The titles under which a channel table has its names.
inline const Names channel_titles = {"name", "channel", "label"};

/// Takes the type and the status from a row of a channel table.
void describe_channel(const NamedTable& table, const TableRow& row, Channel& channel);

/// Types, bad channels, events and positions. What the sidecars say goes before what the recording does.
void apply_sidecars(const Path& file, RecordingFile& recording);

/// The fiducials in the coordsystem.json beside an electrodes.tsv, if there is one and they are in its frame.
void add_fiducials(const Path& electrodes_file, ElectrodeTable& table);

}  // namespace candle::bids
