#include "montage.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "candle/signal/channel_names.hpp"

namespace candle {
namespace {

/// Channels as edges between nodes: first the sensors, then the references without a position. A coil is an
/// edge to nothing.
struct Graph {
  Graph(const Recording& recording, const ChannelChoice& choice, const std::vector<int>& sensors) {
    const auto node_of = [&](int sensor) {
      return static_cast<int>(std::ranges::lower_bound(sensors, sensor) - sensors.begin());
    };
    std::map<std::string, int> unplaced;
    for (const ChosenChannel& channel : choice.channels) {
      const int next = static_cast<int>(sensors.size() + unplaced.size());
      int other = -1;
      if (recording.channels[channel.row].type == "eeg")
        other = channel.reference_sensor ? node_of(*channel.reference_sensor)
                                         : unplaced.try_emplace(channel.reference, next).first->second;
      edges.emplace_back(node_of(channel.sensor), other);
    }
    group.resize(sensors.size() + unplaced.size());
    std::ranges::iota(group, 0);
    for (const auto& [from, to] : edges)
      if (to >= 0) std::ranges::replace(group, int{group[from]}, int{group[to]});
  }

  /// [nodes, edges]: least squares, with one node of each group held at 0.
  [[nodiscard]] Eigen::MatrixXd potentials() const {
    Eigen::MatrixXd incidence = Eigen::MatrixXd::Zero(std::ssize(group), std::ssize(edges));
    Eigen::MatrixXd laplacian = Eigen::MatrixXd::Zero(std::ssize(group), std::ssize(group));
    for (Index edge = 0; const auto& [from, to] : edges) {
      incidence(from, edge) = 1;
      laplacian(from, from) += 1;
      if (to >= 0) {
        incidence(to, edge) = -1;
        laplacian(to, to) += 1;
        laplacian(from, to) = laplacian(to, from) -= 1;
      }
      ++edge;
    }
    for (const int root : electrode_groups()) laplacian(root, root) += 1;
    return laplacian.llt().solve(incidence);
  }

  [[nodiscard]] std::set<int> electrode_groups() const {
    std::set<int> roots;
    for (const auto& [from, to] : edges)
      if (to >= 0) roots.insert(group[from]);
    return roots;
  }

  std::vector<std::pair<int, int>> edges;
  std::vector<int> group;  ///< for each node, one node of those that it is connected to
};

/// Takes a direction out of both, unless it has gone already. Returns whether it did.
bool project_out(Eigen::VectorXd direction, Eigen::MatrixXd& projector, Eigen::MatrixXd& data) {
  constexpr double least_new_part = 1e-2;  // MNE-Python's
  direction = projector * direction.normalized();
  if (direction.norm() < least_new_part) return false;
  direction.normalize();
  for (Eigen::MatrixXd* matrix : {&projector, &data})
    *matrix -= direction * (direction.transpose() * *matrix).eval();
  return true;
}

}  // namespace

Montage::Montage(const Recording& recording, const ChannelChoice& choice, const Sensors& head_sensors,
                 Names& notes)
    : volts_per_unit(choice.volts_per_unit) {
  std::set<int> used;
  Names names;
  for (const ChosenChannel& channel : choice.channels) {
    rows.push_back(channel.row);
    names.push_back(recording.channels[channel.row].name);
    used.insert({channel.sensor, channel.reference_sensor.value_or(channel.sensor)});
    is_referential = is_referential && !channel.reference_sensor;
  }
  sensors.assign(used.begin(), used.end());
  const Index count = std::ssize(sensors);
  const Graph graph(recording, choice, sensors);
  Eigen::MatrixXd data = graph.potentials().topRows(count) * choice.volts_per_unit;
  Eigen::MatrixXd kept = Eigen::MatrixXd::Identity(count, count);
  const std::set<int> groups = graph.electrode_groups();
  for (const int root : groups)
    project_out((Eigen::VectorXi::Map(graph.group.data(), count).array() == root).cast<double>(), kept, data);
  if (!is_referential || groups.size() > 1)
    notes.push_back(fmt::format(
        "The channels are {}, and connect {} electrodes in {} group{}. The lead field got the same "
        "derivation.",
        is_referential ? "not all on one reference" : "bipolar",
        std::ranges::count_if(sensors, [&](int sensor) { return sensor >= std::ssize(head_sensors.coils); }),
        groups.size(), groups.size() > 1 ? "s" : ""));
  is_referential = is_referential && groups.size() <= 1;

  Names applied;
  for (const Projection& projection : recording.projections) {
    const auto matches = match_electrodes(names, projection.channels);
    const int before = projections;
    for (const auto& vector : projection.vectors.rowwise()) {
      Eigen::VectorXd on_rows(std::ssize(rows));
      for (Index row = 0; const auto& match : matches) on_rows[row++] = match ? vector[*match] : 0;
      // What the reference has left of a direction must be more than rounding.
      if (const Eigen::VectorXd direction = data * on_rows.normalized() / choice.volts_per_unit;
          direction.norm() > 1e-2)
        projections += project_out(direction, kept, data) ? 1 : 0;
    }
    if (projections > before) applied.push_back(projection.name);
  }
  if (!applied.empty())
    notes.push_back(
        "These projections were applied to the data and the lead field: " + list_briefly(applied) + ".");
  from_rows = data.cast<float>();
  projector = kept.cast<float>();
}

}  // namespace candle
