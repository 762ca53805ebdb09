#include "candle/localize/prepared.hpp"

#include "candle/head/sensor_subset.hpp"
#include "noise.hpp"
#include "notches.hpp"

namespace candle {

PreparedSegment prepare_segment(const Path& file, LocalizeOptions options,
                                const Preprocessing& preprocessing) {
  const RecordingFile recording = open_recording(file, options.array);
  options.selection.window = 60;
  if (recording.kind == RecordingKind::epochs) options.selection.average = true;
  Names notes;
  Plan plan = make_plan(recording, options.selection, preprocessing, file, notes);
  if (plan.segments.size() != 1)
    throw InputError(file,
                     "has {} averages or stretches of up to a minute; choose one by its event or its times",
                     plan.segments.size());

  Head head = options.head_file.empty() ? cached_head(head_request(recording, options, file)).head
                                        : read_head(options.head_file);
  Montage montage(recording,
                  choose_channels(recording, plan, head.sensors, std::nullopt, options, file, notes),
                  head.sensors, notes);
  plan.notches = choose_notches(recording, plan, options.selection, montage.rows, notes);
  head = with_sensors(std::move(head), montage.sensors);
  const ExcerptReader reader(recording, plan, montage);
  Problem problem = problem_with_noise(head, recording, plan, montage, reader, std::nullopt, notes);
  Matrix excerpt;
  reader.for_each(plan.excerpts, [&](int, const Matrix& data) { excerpt = data; });
  return {.head = std::move(head),
          .problem = std::move(problem),
          .excerpt = std::move(excerpt),
          .first = plan.segments[0].first,
          .samples = plan.segments[0].samples,
          .notes = std::move(notes)};
}

}  // namespace candle
