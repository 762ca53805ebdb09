#include "voxel_grid.hpp"

#include <limits>
#include <queue>
#include <tuple>

#include "candle/core/threads.hpp"

namespace candle {
namespace {

constexpr float unreached = 1e12F;  // squared voxels

/// Replaces each f(i) by the least f(j) + (i - j)^2, as the lower envelope of those parabolas.
class ParabolaEnvelope {
 public:
  explicit ParabolaEnvelope(Index length) : parabolas_(length) {}

  void apply(float* line, Index stride) {
    Index count = 0;
    for (Index i = 0; i < std::ssize(parabolas_); ++i) {
      Parabola next{.apex = static_cast<float>(i), .height = line[i * stride], .lowest_from = 0};
      if (next.height >= unreached) continue;
      for (; count > 0; --count) {
        const Parabola& last = parabolas_[count - 1];
        next.lowest_from =
            ((next.height - last.height) / (next.apex - last.apex) + next.apex + last.apex) / 2;
        if (next.lowest_from > last.lowest_from) break;
      }
      if (count == 0) next.lowest_from = std::numeric_limits<float>::lowest();
      parabolas_[count++] = next;
    }
    for (Index i = 0, lowest = 0; count > 0 && i < std::ssize(parabolas_); ++i) {
      while (lowest + 1 < count && parabolas_[lowest + 1].lowest_from < static_cast<float>(i)) ++lowest;
      const float away = static_cast<float>(i) - parabolas_[lowest].apex;
      line[i * stride] = parabolas_[lowest].height + away * away;
    }
  }

 private:
  struct Parabola {
    float apex;
    float height;
    float lowest_from;
  };
  std::vector<Parabola> parabolas_;
};

}  // namespace

VoxelGrid::VoxelGrid(const Eigen::AlignedBox3d& box, double spacing)
    : origin_(box.min()),
      spacing_(spacing),
      size_((box.sizes() / spacing).array().ceil().cast<Index>() + 1),
      stride_(1, size_[0], size_[0] * size_[1]) {}

template <class Visit>
void VoxelGrid::for_each_neighbour(Index voxel, const Visit& visit) const {
  for (int axis = 0; axis < 3; ++axis) {
    const Index along = voxel / stride_[axis] % size_[axis];
    if (along > 0) visit(voxel - stride_[axis]);
    if (along + 1 < size_[axis]) visit(voxel + stride_[axis]);
  }
}

Index VoxelGrid::voxel_at(const Point& place) const {
  return (((place - origin_) / spacing_).array().round().cast<Index>().max(0).min(size_ - 1) * stride_).sum();
}

Field VoxelGrid::sample(const std::function<float(const Point&)>& value_at) const {
  Field field(count());
  parallel_for(size_[2], [&](Index k) {
    for (Index j = 0; j < size_[1]; ++j)
      for (Index i = 0; i < size_[0]; ++i)
        field[k * stride_[2] + j * stride_[1] + i] = value_at(origin_ + spacing_ * Point(i, j, k));
  });
  return field;
}

Volume VoxelGrid::as_volume(const Field& field) const {
  return {.size = size_.cast<int>(),
          .values = {field.begin(), field.end()},
          .to_world = Eigen::Translation3d(origin_) * Eigen::Scaling(spacing_)};
}

Field VoxelGrid::distance_to(const Mask& mask) const {
  Field squared = (!mask).cast<float>() * unreached;
  for (int axis = 0; axis < 3; ++axis) {
    const int inner = axis == 0 ? 1 : 0;
    const int outer = axis == 2 ? 1 : 2;
    parallel_for(size_[outer], [&](Index slice) {
      ParabolaEnvelope envelope(size_[axis]);
      for (Index line = 0; line < size_[inner]; ++line)
        envelope.apply(&squared[slice * stride_[outer] + line * stride_[inner]], stride_[axis]);
    });
  }
  return squared.sqrt() * static_cast<float>(spacing_);
}

Mask VoxelGrid::grown(Mask mask, const Mask& allowed, int steps) const {
  for (int step = 0; step < steps; ++step) {
    const Mask before = mask;
    for (Index voxel = 0; voxel < count(); ++voxel)
      if (before[voxel]) for_each_neighbour(voxel, [&](Index next) { mask[next] |= allowed[next]; });
  }
  return mask;
}

Mask VoxelGrid::flooded(const Mask& ours, const Mask& theirs, const Mask& allowed, const Field& level) const {
  Mask won = ours && allowed;
  Mask open = allowed && !ours && !theirs;
  // Among equal levels the earliest goes first, so that both floods cross a plateau at one pace.
  std::priority_queue<std::tuple<float, Index, Index>> front;
  Index turn = 0;
  for (Index voxel = 0; voxel < count(); ++voxel) {
    if (!allowed[voxel] || open[voxel]) continue;
    bool on_front = false;
    for_each_neighbour(voxel, [&](Index next) { on_front |= open[next]; });
    if (on_front) front.emplace(level[voxel], --turn, voxel);
  }
  while (!front.empty()) {
    const Index voxel = std::get<2>(front.top());
    front.pop();
    for_each_neighbour(voxel, [&](Index next) {
      if (!open[next]) return;
      open[next] = false;
      won[next] = won[voxel];
      front.emplace(level[next], --turn, next);
    });
  }
  return won;
}

}  // namespace candle
