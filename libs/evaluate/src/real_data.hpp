#pragma once

#include "candle/formats/recordings.hpp"
#include "sample.hpp"

namespace candle {

/// Keeps the last head that was built, or why it could not be, since a subject's recordings come together.
class LastHead {
 public:
  std::shared_ptr<const Head> get(const std::string& key, const std::function<Head()>& build);

 private:
  std::optional<std::string> key_;
  std::shared_ptr<const Head> head_;
  std::string failure_;
};

/// Of the recording's good EEG channels that the head has a position for, at their average reference. `rows`
/// gets their places in the recording.
Problem problem_for(const Head& head, const RecordingFile& recording, std::vector<int>& rows);

/// Those rows of a stretch, likewise referenced.
Matrix read_referenced(const RecordingFile& recording, const std::vector<int>& rows, Index first,
                       Index count);

}  // namespace candle
