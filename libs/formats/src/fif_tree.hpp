#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "byte_reader.hpp"
#include "candle/core/matrix.hpp"
#include "candle/formats/data_file.hpp"

namespace candle::fif {

// The numbers by which the FIF format names things.

namespace block {
constexpr int measurement_info = 101;
constexpr int raw_data = 102;
constexpr int evoked = 104;
constexpr int aspect = 105;
constexpr int digitised_points = 107;
constexpr int continuous_data = 112;
constexpr int long_channel_name = 113;
constexpr int reference = 118;
constexpr int shielded_raw_data = 119;
constexpr int shielded_aspect = 120;
constexpr int bem_surface = 311;
constexpr int projection = 314;
constexpr int mne = 350;
constexpr int source_space = 351;
constexpr int forward_solution = 352;
constexpr int parent_mri = 353;
constexpr int parent_recording = 354;
constexpr int covariance = 355;
constexpr int named_matrix = 357;
constexpr int bad_channels = 359;
constexpr int events = 361;
constexpr int epochs = 373;
constexpr int annotations = 3810;
}  // namespace block

namespace tag {
constexpr int file_id = 100;
constexpr int directory_pointer = 101;
constexpr int block_start = 104;
constexpr int block_end = 105;
constexpr int nothing = 108;
constexpr int reference_role = 115;
constexpr int reference_name = 118;
constexpr int channel_count = 200;
constexpr int sampling_rate = 201;
constexpr int channel = 203;
constexpr int comment = 206;
constexpr int trial_count = 207;
constexpr int first_sample = 208;
constexpr int last_sample = 209;
constexpr int aspect_kind = 210;
constexpr int dig_point = 213;
constexpr int coord_trans = 222;
constexpr int sample_count = 228;
constexpr int first_time = 229;
constexpr int name = 233;
constexpr int long_channel_name = 258;
constexpr int data_buffer = 300;
constexpr int bem_solution = 3110;
constexpr int data_skip = 301;
constexpr int epoch = 302;
constexpr int surface_id = 3101;
constexpr int surface_nodes = 3105;
constexpr int surface_triangles = 3106;
constexpr int projection_kind = 3411;
constexpr int projection_vectors = 3415;
constexpr int projection_channels = 3417;
constexpr int row_names = 3502;
constexpr int column_names = 3503;
constexpr int row_count = 3504;
constexpr int column_count = 3505;
constexpr int coordinate_frame = 3506;
constexpr int channel_names = 3507;
constexpr int source_points = 3510;
constexpr int source_normals = 3511;
constexpr int source_count = 3512;
constexpr int source_selection = 3513;
constexpr int sources_in_use = 3514;
constexpr int source_space_type = 3518;
constexpr int forward_solution = 3520;
constexpr int source_orientation = 3521;
constexpr int included_methods = 3522;
constexpr int covariance = 3532;
constexpr int covariance_diagonal = 3533;
constexpr int event_list = 3561;
constexpr int annotation_onsets = 3568;
constexpr int annotation_ends = 3569;
constexpr int source_triangles = 3591;
}  // namespace tag

namespace type {
constexpr int integer = 3;
constexpr int single = 4;
constexpr int double_precision = 5;
constexpr int text = 10;
constexpr int channel = 30;
constexpr int id = 31;
constexpr int transform = 35;
constexpr int dense_matrix = 0x40000000;  ///< added to the type of its elements
}  // namespace type

namespace channel_kind {
constexpr int meg = 1;
constexpr int eeg = 2;
}  // namespace channel_kind

namespace coordinates {
constexpr int device = 1;
constexpr int head = 4;
constexpr int mri = 5;
}  // namespace coordinates

struct Tag {
  int kind;
  int type;
  std::string_view data;  ///< empty for samples, which stay on disk
  Index offset;
  Index size;
};

struct Block {
  /// This block's own first tag of a kind.
  [[nodiscard]] const Tag* find(int tag_kind) const;

  /// At any depth.
  [[nodiscard]] std::vector<const Block*> all_blocks(int block_kind) const;
  [[nodiscard]] std::vector<Tag> all_tags(int tag_kind) const;

  int kind = 0;
  std::vector<Tag> tags;
  std::vector<Block> children;
};

/// A FIF file as a tree of blocks and tags.
class File {
 public:
  explicit File(Path path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[nodiscard]] const Block& root() const { return root_; }
  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const std::shared_ptr<const DataFile>& contents() const { return contents_; }
  [[nodiscard]] ByteReader reader(const Tag& tag) const { return {tag.data, path_}; }

  /// These throw an InputError if the block lacks the tag.
  [[nodiscard]] const Tag& require(const Block& block, int tag_kind) const;
  [[nodiscard]] int integer(const Block& block, int tag_kind) const;

  /// A vector, or a dense matrix row by row.
  [[nodiscard]] std::vector<double> numbers(const Block& block, int tag_kind) const;

 private:
  Path path_;
  std::shared_ptr<const DataFile> contents_;
  std::deque<std::string> tag_data_;
  Block root_;
};

}  // namespace candle::fif
