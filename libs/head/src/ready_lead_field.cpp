#include "candle/head/ready_lead_field.hpp"

#include <algorithm>
#include <map>

#include "candle/core/quantile.hpp"
#include "candle/formats/fif_forward.hpp"
#include "candle/formats/numeric_table.hpp"
#include "candle/geometry/point_search.hpp"
#include "candle/head/subject_atlas.hpp"
#include "coregistration.hpp"

namespace candle {
namespace {

/// [channels, regions]. `gain` has one column for each of `dipoles`, or three.
Matrix region_means(const Head& head, const Matrix& gain, const Points& dipoles, const Path& source,
                    Names& notes) {
  constexpr double farthest_median = 6 * millimetre;
  const Mesh& cortex = head.cortex.mesh;
  const Points normals = vertex_normals(cortex);
  const std::vector<double> areas = vertex_areas(cortex);
  const PointSearch search(dipoles);
  const Eigen::MatrixXf by_column = gain;
  Eigen::MatrixXf means = Eigen::MatrixXf::Zero(gain.rows(), head.regions.area.size());
  std::vector<double> distances;
  for (size_t vertex = 0; vertex < areas.size(); ++vertex) {
    const int region = head.atlas.vertex_region[vertex];
    if (region == no_region || areas[vertex] == 0) continue;
    const Index dipole = search.nearest(cortex.vertices[vertex]);
    const auto weight = static_cast<float>(areas[vertex] / head.regions.area[region]);
    distances.push_back((dipoles[dipole] - cortex.vertices[vertex]).norm());
    if (gain.cols() == std::ssize(dipoles))
      means.col(region) += weight * by_column.col(dipole);
    else
      means.col(region) += by_column.middleCols<3>(3 * dipole) * (weight * normals[vertex].cast<float>());
  }
  const double usual = median(distances);
  if (usual > farthest_median)
    throw InputError(source,
                     "its dipoles lie a median {:.0f} mm from the cortex of {}; give their own --subject",
                     usual / millimetre, head.subject);
  notes.push_back(
      fmt::format("The lead field is from {}. Cortex vertices lie a median {:.1f} mm, and at most {:.1f} mm, "
                  "from its dipoles.",
                  source.filename().string(), usual / millimetre, std::ranges::max(distances) / millimetre));
  return means;
}

/// Whether the dipoles are those that `export_forward` writes for this head.
bool are_regions(const Points& dipoles, const Head& head) {
  return dipoles.size() == head.regions.position.size() &&
         (as_columns(dipoles) - as_columns(head.regions.position)).cwiseAbs().maxCoeff() < 0.01 * millimetre;
}

Head from_fif(const HeadOptions& options, const Path& file) {
  FifForward forward = read_fif_forward(file);
  const bool names_subject = !options.subject.folder.empty() || !options.subject.cortex.empty();
  const bool own_cortex = !names_subject && forward.hemispheres.size() == 2;
  Subject subject =
      load_cortex_only(options.subject, own_cortex ? std::move(forward.hemispheres) : std::vector<Mesh>());
  if (own_cortex) subject.name = file.stem().string();

  const Sensors all = sensors_from(forward.sensors, forward.from_head);
  std::vector<int> wanted;
  std::vector<Index> rows;
  for (int index = 0; index < std::ssize(all.names); ++index) {
    const Index row = std::ranges::find(forward.channels, all.names[index]) - forward.channels.begin();
    if (row == std::ssize(forward.channels) ||
        !(index < std::ssize(all.coils) ? options.sensors.meg : options.sensors.eeg))
      continue;
    wanted.push_back(index);
    rows.push_back(row);
  }
  if (wanted.empty()) throw InputError(file, "has no channel of the kind that was asked for");
  Atlas atlas = load_atlas(subject, options.atlas, subject.notes);
  Head head = head_without_lead_field(subject, std::move(atlas), select_sensors(all, wanted));
  const Matrix gain = forward.gain(rows, Eigen::indexing::all);
  const bool by_region = gain.cols() == head.regions.area.size() && are_regions(forward.dipoles, head);
  head.lead_field = by_region ? gain : region_means(head, gain, forward.dipoles, file, head.notes);
  return head;
}

Points read_dipoles(const Path& file, const Subject& subject) {
  const Matrix table = read_numeric_table(file);
  if (table.cols() != 3 && table.cols() != 6)
    throw InputError(file, "has {} columns; it needs x, y and z, and may have a normal after them",
                     table.cols());
  Points points;
  for (const auto& row : table.rowwise()) points.emplace_back(row.head<3>().transpose().cast<double>());
  const auto unit = length_unit(points);
  if (!unit) throw InputError(file, "is not of a brain's size in m, cm or mm");
  return transformed(points, subject.from_files * Eigen::Scaling(*unit));
}

Head from_matrix(const HeadOptions& options, const Path& file, const Path& dipole_file) {
  Matrix gain = read_numeric_table(file);
  Subject subject = load_cortex_only(options.subject);
  Atlas atlas = load_atlas(subject, options.atlas, subject.notes);
  Sensors sensors = place_sensors(subject, options.sensors, subject.notes);
  Head head = head_without_lead_field(subject, std::move(atlas), std::move(sensors));
  const Index channels = std::ssize(head.sensors.names);
  if (gain.rows() != channels && gain.cols() == channels) gain.transposeInPlace();
  if (gain.rows() != channels)
    throw InputError(file, "has {} rows, but {} has {} channels", gain.rows(), options.sensors.electrodes,
                     channels);
  if (dipole_file.empty() && gain.cols() == head.regions.area.size()) {
    head.lead_field = gain;
    return head;
  }
  const Points dipoles = dipole_file.empty() ? head.cortex.mesh.vertices : read_dipoles(dipole_file, subject);
  if (gain.cols() == 3 * std::ssize(dipoles)) {
    auto vectors = Eigen::Matrix3Xf::Map(gain.data(), 3, gain.size() / 3);
    vectors = subject.from_files.linear().cast<float>() * vectors;
  } else if (gain.cols() != std::ssize(dipoles)) {
    throw InputError(file, "has {} columns, which is neither one nor three for each of {} {}", gain.cols(),
                     dipoles.size(), dipole_file.empty() ? "cortex vertices; see --dipoles" : "dipoles");
  }
  head.lead_field = region_means(head, gain, dipoles, file, head.notes);
  return head;
}

}  // namespace

Head import_head(const HeadOptions& options, const Path& lead_field, const Path& dipoles) {
  Head head = has_fif_extension(lead_field) ? from_fif(options, lead_field)
                                            : from_matrix(options, lead_field, dipoles);
  head.configuration.insert(0, fmt::format("{}leadfield: {:?}\ndipoles: {:?}\n", options.describe(),
                                           lead_field.string(), dipoles.string()));
  return head;
}

void export_forward(const Path& file, const Head& head) {
  FifForward forward;
  forward.sensors.coils = head.sensors.coils;
  forward.sensors.electrodes.names.assign(head.sensors.names.begin() + std::ssize(head.sensors.coils),
                                          head.sensors.names.end());
  forward.sensors.electrodes.positions = head.sensors.electrodes();
  forward.channels = head.sensors.names;
  forward.dipoles = head.regions.position;
  forward.normals.assign(forward.dipoles.size(),
                         Point(0, 0, 1e-12));  // an empty region still needs a direction
  const Mesh& cortex = head.cortex.mesh;
  for (const Triangle& triangle : cortex.triangles)
    for (const int vertex : triangle)
      if (const int region = head.atlas.vertex_region[vertex]; region != no_region)
        forward.normals[region] += cortex.vector_area(triangle);
  for (Point& normal : forward.normals) normal.normalize();
  forward.gain = head.lead_field;
  forward.from_head = head.sensors.from_head;
  write_fif_forward(file, forward);
}

}  // namespace candle
