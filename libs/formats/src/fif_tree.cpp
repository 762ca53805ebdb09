#include "fif_tree.hpp"

#include <algorithm>

namespace candle::fif {

const Tag* Block::find(int tag_kind) const {
  const auto found = std::ranges::find(tags, tag_kind, &Tag::kind);
  return found == tags.end() ? nullptr : &*found;
}

std::vector<const Block*> Block::all_blocks(int block_kind) const {
  std::vector<const Block*> found;
  if (kind == block_kind) found.push_back(this);
  for (const Block& child : children)
    std::ranges::copy(child.all_blocks(block_kind), std::back_inserter(found));
  return found;
}

std::vector<Tag> Block::all_tags(int tag_kind) const {
  std::vector<Tag> found;
  std::ranges::copy_if(tags, std::back_inserter(found), [&](const Tag& tag) { return tag.kind == tag_kind; });
  for (const Block& child : children) std::ranges::copy(child.all_tags(tag_kind), std::back_inserter(found));
  return found;
}

File::File(Path path) : path_(std::move(path)), contents_(DataFile::open(path_)) {
  constexpr size_t deepest_block = 64;
  constexpr Index header_bytes = 16;
  const Index size = contents_->size();
  if (size < header_bytes || ByteReader(contents_->read(0, 4), path_).read<int>() != tag::file_id)
    throw InputError(path_, "is not a FIF file");

  std::vector<Block*> open = {&root_};
  for (Index position = 0; position < size;) {
    const auto header = ByteReader(contents_->read(position, header_bytes), path_).read_array<int>(4);
    Tag current{.kind = header[0],
                .type = header[1],
                .data = {},
                .offset = position + header_bytes,
                .size = header[2]};
    const Index end = current.offset + current.size;
    const int next = header[3];
    if (current.size < 0 || end > size || (next > 0 && (next < end || next > size)))
      throw InputError(path_, "is cut short or damaged");
    if (current.kind != tag::data_buffer && current.kind != tag::epoch && current.kind != tag::bem_solution)
      current.data = tag_data_.emplace_back(contents_->read(current.offset, current.size));
    position = next < 0 ? size : std::max<Index>(next, end);

    if (current.kind == tag::block_start) {
      if (open.size() == deepest_block) throw InputError(path_, "is cut short or damaged");
      open.push_back(&open.back()->children.emplace_back());
      open.back()->kind = reader(current).read<int>();
    } else if (current.kind != tag::block_end) {
      open.back()->tags.push_back(current);
    } else if (open.size() > 1) {
      open.pop_back();
    }
  }
  if (open.size() > 1) throw InputError(path_, "is cut short or damaged");
}

const Tag& File::require(const Block& block, int tag_kind) const {
  const Tag* found = block.find(tag_kind);
  if (found == nullptr) throw InputError(path_, "lacks FIF tag {} in block {}", tag_kind, block.kind);
  return *found;
}

int File::integer(const Block& block, int tag_kind) const {
  return reader(require(block, tag_kind)).read<int>();
}

std::vector<double> File::numbers(const Block& block, int tag_kind) const {
  constexpr Index matrix_trailer = 12;  // two sizes and their count
  const Tag& found = require(block, tag_kind);
  const bool is_matrix = found.type >= type::dense_matrix;
  const Index size = std::ssize(found.data) - (is_matrix ? matrix_trailer : 0);
  const auto widened = [](const auto& values) { return std::vector<double>(values.begin(), values.end()); };
  switch (found.type - (is_matrix ? type::dense_matrix : 0)) {
    case type::integer:
      return widened(reader(found).read_array<int>(size / 4));
    case type::single:
      return widened(reader(found).read_array<float>(size / 4));
    case type::double_precision:
      return reader(found).read_array<double>(size / 8);
    default:
      throw InputError(path_, "FIF tag {} has type {}, which cannot be read", tag_kind, found.type);
  }
}

}  // namespace candle::fif
