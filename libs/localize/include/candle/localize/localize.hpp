#pragma once

#include <map>
#include <optional>
#include <string>

#include "candle/learn/trained_model.hpp"

namespace candle {

struct LocalizeOptions {
  HeadOptions head;
  Path head_file;      ///< instead of `head`, if not empty
  std::string method;  ///< "candle" or "sloreta"; empty for the model if there is one, else sLORETA
  Path model;
  double window = 0;  ///< s; 0 for the method's own
  bool overwrite = false;
};

/// Takes recordings to source estimates. Recordings with the same electrodes share one head model.
class Localizer {
 public:
  explicit Localizer(LocalizeOptions options);

  /// Writes sources.h5, peaks.tsv and report.html into the new folder `out`: all of them or none. Does
  /// nothing if `out` holds this very result; any other is replaced only with `overwrite`.
  void run(const Path& recording, const Path& out);

 private:
  [[nodiscard]] std::string describe_job(const Path& recording) const;
  const Head& head_for(const Names& channels);

  LocalizeOptions options_;
  std::optional<TrainedModel> model_;
  Preprocessing preprocessing_;
  std::optional<Head> head_;
  Names head_channels_;
};

}  // namespace candle
