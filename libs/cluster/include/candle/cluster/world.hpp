#pragma once

#include <functional>
#include <span>
#include <string>

#include "candle/cluster/launch.hpp"

namespace candle {

/// The MPI job that this process belongs to, for as long as the object lives. Only its thread may call MPI.
class World {
 public:
  World();
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }

  /// Every rank runs `step`, which must not communicate. If it throws on any, it throws on all: with the
  /// first such rank's message on the root, and with none elsewhere, so that the user reads it once.
  void agree(const std::function<void()>& step) const;

  /// Every rank runs `step`, which may communicate. If it throws on one, the others could wait for ever, so
  /// the whole job is ended.
  void together(const std::function<void()>& step) const;

  void broadcast(std::string& text, int from = 0) const;
  void sum(std::span<double> values) const;
  void sum(std::span<float> values) const;

 private:
  int rank_ = 0;
  int size_ = 1;
};

}  // namespace candle
