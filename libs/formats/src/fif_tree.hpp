#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "byte_reader.hpp"
#include "candle/core/matrix.hpp"

namespace candle::fif {

/// Block and tag numbers of the FIF format.
namespace block {
constexpr int bem_surface = 311;
}  // namespace block

namespace tag {
constexpr int file_id = 100;
constexpr int block_start = 104;
constexpr int block_end = 105;
constexpr int dig_point = 213;
constexpr int coord_trans = 222;
constexpr int surface_id = 3101;
constexpr int surface_nodes = 3105;
constexpr int surface_triangles = 3106;
}  // namespace tag

namespace coordinates {
constexpr int head = 4;
constexpr int mri = 5;
}  // namespace coordinates

struct Tag {
  int kind;
  int type;
  std::string_view data;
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

/// A FIF file as a tree of blocks, whose tags point into the file's bytes.
class File {
 public:
  explicit File(Path path);
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  [[nodiscard]] const Block& root() const { return root_; }
  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] ByteReader reader(const Tag& tag) const { return {tag.data, path_}; }

  /// These throw an InputError if the block lacks the tag.
  [[nodiscard]] const Tag& require(const Block& block, int tag_kind) const;
  [[nodiscard]] int integer(const Block& block, int tag_kind) const;

  /// A vector, or a dense matrix row by row.
  [[nodiscard]] std::vector<double> numbers(const Block& block, int tag_kind) const;

 private:
  Path path_;
  std::string bytes_;
  Block root_;
};

}  // namespace candle::fif
