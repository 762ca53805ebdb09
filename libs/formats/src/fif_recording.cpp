#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "fif_measurement.hpp"
#include "header_text.hpp"
#include "recording_readers.hpp"
#include "sample_blocks.hpp"

namespace candle {
namespace {
using namespace fif;

/// Adds the data of each part of a split file to one recording.
class Collector {
 public:
  Collector(const File& file, RecordingFile& recording) : recording_(recording), blocks_({}) {
    const Gains gains = read_measurement(file, recording);
    channels_ = std::ssize(recording.channels);
    const auto has = [&](int kind) { return !file.root().all_blocks(kind).empty(); };
    if (has(block::shielded_raw_data) || has(block::shielded_aspect))
      throw InputError(file.path(),
                       "was recorded with active shielding, and must go through MaxFilter first");
    if (has(block::epochs)) recording.kind = RecordingKind::epochs;
    if (has(block::evoked)) recording.kind = RecordingKind::averages;
    blocks_ = SampleBlocks(recording.kind == RecordingKind::continuous ? gains.raw : gains.processed);
  }

  void add(const File& file) {
    for (const int kind : {block::raw_data, block::continuous_data})
      for (const Block* data : file.root().all_blocks(kind))
        if (recording_.kind == RecordingKind::continuous) add_raw(file, *data);
    if (recording_.kind == RecordingKind::epochs)
      for (const Block* data : file.root().all_blocks(block::epochs)) add_epochs(file, *data);
    for (const Block* data : file.root().all_blocks(block::evoked)) add_averages(file, *data);
    if (recording_.kind == RecordingKind::continuous) add_annotations(file);
  }

  SampleBlocks finish() { return std::move(blocks_); }

 private:
  static SampleBlock block_of(const File& file, const Tag& data) {
    static const std::map<int, SampleType> types = {{2, SampleType::int16},
                                                    {16, SampleType::int16},
                                                    {type::integer, SampleType::int32},
                                                    {type::single, SampleType::float32},
                                                    {type::double_precision, SampleType::float64}};
    const auto found =
        types.find(data.type >= type::dense_matrix ? data.type - type::dense_matrix : data.type);
    if (found == types.end())
      throw InputError(file.path(), "has samples of FIF type {}, which cannot be read", data.type);
    return {.file = file.contents(), .type = found->second, .big_endian = true, .offset = data.offset};
  }

  void add_raw(const File& file, const Block& data) {
    double skipped_buffers = 0;
    for (const Tag& entry : data.tags) {
      const auto integer = [&] { return std::max(0, file.reader(entry).read<int>()); };
      if (entry.kind == tag::first_sample && blocks_.samples() == 0)
        first_sample_ = file.reader(entry).read<int>();
      if (entry.kind == tag::data_skip) skipped_buffers += integer();
      if (entry.kind != tag::data_buffer) continue;
      SampleBlock buffer = block_of(file, entry);
      buffer.channel_stride = size_of(buffer.type);
      buffer.time_stride = buffer.channel_stride * channels_;
      buffer.count = entry.size / buffer.time_stride;
      if (entry.size % buffer.time_stride != 0) throw InputError(file.path(), "is cut short or damaged");
      const double skipped = std::exchange(skipped_buffers, 0) * static_cast<double>(buffer.count);
      auto& stretches = recording_.stretches;
      if (stretches.empty()) {
        first_sample_ += skipped;
        stretches.emplace_back();
      } else if (skipped > 0) {
        stretches.push_back({.first = blocks_.samples(),
                             .onset = recording_.end_of(stretches.back()) + skipped / recording_.rate});
      }
      stretches.back().count += buffer.count;
      blocks_.add(buffer);
    }
  }

  /// Each part of a split file may repeat them all.
  void add_annotations(const File& file) {
    for (const Block* list : file.root().all_blocks(block::annotations)) {
      if (list->find(tag::annotation_onsets) == nullptr) continue;
      const auto onsets = file.numbers(*list, tag::annotation_onsets);
      const auto ends = file.numbers(*list, tag::annotation_ends);
      const Names labels = name_list(*list, tag::comment);
      if (onsets.size() != ends.size() || labels.size() < onsets.size())
        throw InputError(file.path(), "holds annotations that are damaged");
      const double start = first_sample_ / recording_.rate;  // they count from when the amplifier started
      for (size_t i = 0; i < onsets.size(); ++i)
        if (std::isfinite(onsets[i] + ends[i]) && annotations_.emplace(onsets[i], labels[i]).second)
          recording_.events.push_back(
              {.onset = onsets[i] - start, .duration = ends[i] - onsets[i], .label = labels[i]});
    }
  }

  /// An epoch's or average's length and start.
  [[nodiscard]] Stretch span_of(const File& file, const Block& data) const {
    const bool has_range = data.find(tag::first_sample) != nullptr;
    const double first = has_range ? file.integer(data, tag::first_sample) : 0;
    const double count =
        has_range ? file.integer(data, tag::last_sample) - first + 1 : file.integer(data, tag::sample_count);
    const Tag* time = data.find(tag::first_time);
    const double onset = time != nullptr ? file.reader(*time).read<float>() : first / recording_.rate;
    if (!std::isfinite(onset)) throw InputError(file.path(), "is cut short or damaged");
    return {.count = checked_count(count, "number of samples", 1, most_samples, file.path()), .onset = onset};
  }

  void add_span(Stretch span, SampleBlock samples) {
    span.first = blocks_.samples();
    samples.count = span.count;
    samples.time_stride = size_of(samples.type);
    if (samples.channel_stride == 0) samples.channel_stride = samples.time_stride * span.count;
    blocks_.add(samples);
    recording_.stretches.push_back(std::move(span));
  }

  void add_epochs(const File& file, const Block& data) {
    Stretch span = span_of(file, data);
    const Tag& entry = file.require(data, tag::epoch);
    SampleBlock samples = block_of(file, entry);
    const Index epoch_bytes = channels_ * span.count * size_of(samples.type);
    constexpr Index trailer = 16;  // three sizes and their count
    if (entry.size < trailer || (entry.size - trailer) % epoch_bytes != 0)
      throw InputError(file.path(), "holds epochs whose size does not fit their header");
    const Names labels = epoch_labels(file, data);
    for (Index epoch = 0; epoch < (entry.size - trailer) / epoch_bytes; ++epoch) {
      span.label = epoch < std::ssize(labels) ? labels[epoch] : "";
      add_span(span, samples);
      samples.offset += epoch_bytes;
    }
  }

  /// Events are triples that end in a code, and "left:1;right:2" names the codes.
  static Names epoch_labels(const File& file, const Block& data) {
    Names labels;
    for (const Block* events : data.all_blocks(block::events)) {
      std::map<std::string, std::string> names;
      if (const Tag* mapping = events->find(tag::comment))
        for (const auto pair : words(mapping->data, ";"))
          if (const size_t colon = pair.rfind(':'); colon != std::string_view::npos)
            names[std::string(pair.substr(colon + 1))] = as_utf8(pair.substr(0, colon));
      const auto triples = file.numbers(*events, tag::event_list);
      for (size_t i = 2; i < triples.size(); i += 3) {
        const std::string code = fmt::format("{:.0f}", triples[i]);
        labels.push_back(names.contains(code) ? names[code] : code);
      }
    }
    return labels;
  }

  void add_averages(const File& file, const Block& data) {
    constexpr int average = 100;
    constexpr int single_trial = 102;
    for (const Block* aspect : data.all_blocks(block::aspect)) {
      if (const int kind = file.integer(*aspect, tag::aspect_kind); kind != average && kind != single_trial)
        continue;
      Stretch span = span_of(file, data);
      for (const Block* holder : {&data, aspect})
        if (const Tag* comment = holder->find(tag::comment)) span.label = as_utf8(comment->data);
      if (aspect->find(tag::trial_count) != nullptr)
        span.trials = std::max(1, file.integer(*aspect, tag::trial_count));
      SampleBlock samples = block_of(file, file.require(*aspect, tag::epoch));
      const auto entries =
          aspect->all_tags(tag::epoch);  // one matrix or, in old files, a vector for each channel
      const bool by_channel = entries.size() > 1;
      if (by_channel) samples.channel_stride = entries[1].offset - entries[0].offset;
      if (by_channel
              ? std::ssize(entries) != channels_ || entries[0].size != span.count * size_of(samples.type)
              : entries[0].size / (channels_ * size_of(samples.type)) < span.count)
        throw InputError(file.path(), "holds an average whose size does not fit its header");
      add_span(span, samples);
    }
  }

  RecordingFile& recording_;
  Index channels_ = 0;
  SampleBlocks blocks_;
  double first_sample_ = 0;
  std::set<std::pair<double, std::string>> annotations_;
};

/// The part after `file`, which is the `number`th from 0. It is looked for under the name that `file` gives
/// it, and under the one that it would have if the set has been renamed.
std::optional<Path> next_part(const File& file, const Path& first, int number) {
  constexpr int next_file = 2;
  for (const Block* reference : file.root().all_blocks(block::reference)) {
    if (reference->find(tag::reference_role) == nullptr ||
        file.integer(*reference, tag::reference_role) != next_file)
      continue;
    const std::string stem = recording_stem(first);
    Path numbered = first.parent_path() /
                    fmt::format("{}-{}{}", stem, number + 1, first.filename().string().substr(stem.size()));
    const Tag* name = reference->find(tag::reference_name);
    std::error_code unusable_name;
    if (name == nullptr || std::filesystem::exists(numbered, unusable_name)) return numbered;
    Path named = first.parent_path() / Path(name->data).filename();
    if (!std::filesystem::exists(named, unusable_name))
      throw InputError(first, "goes on in {}, which is missing", as_utf8(named.filename().string()));
    return named;
  }
  return std::nullopt;
}

}  // namespace

RecordingFile open_fif(const Path& file) {
  constexpr int most_parts = 500;
  RecordingFile recording;
  auto part = std::make_unique<const File>(file);
  Collector collector(*part, recording);
  collector.add(*part);
  for (int number = 0; const auto next = next_part(*part, file, number); ++number) {
    if (number == most_parts || *next == file || std::ranges::contains(recording.files, *next))
      throw InputError(file, "has parts that go round in a circle, or more than {}", most_parts);
    part = std::make_unique<const File>(recording.files.emplace_back(*next));
    RecordingFile other;
    read_measurement(*part, other);
    if (other.rate != recording.rate ||
        !std::ranges::equal(other.channels, recording.channels, {}, &Channel::name, &Channel::name))
      throw InputError(*next, "is not a part of {}", file.filename().string());
    collector.add(*part);
  }
  if (recording.stretches.empty()) throw InputError(file, "is a FIF file, but holds no recording");
  recording.fill = collector.finish();
  return recording;
}

}  // namespace candle
