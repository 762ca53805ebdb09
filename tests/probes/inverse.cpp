// Gives the Python tests our classical methods and statistics: probe-inverse IN.h5 OUT.h5.
#include "candle/formats/hdf5.hpp"
#include "candle/inverse/methods.hpp"
#include "candle/metrics/statistics.hpp"

namespace {
using namespace candle;

Matrix estimate(const HighFive::File& input) {
  Problem problem{.gain = hdf5::read_matrix(input, "gain")};
  if (input.exist("types")) problem.types = hdf5::read<Names>(input, "types");
  if (input.exist("covariance"))
    problem.noise_covariance = hdf5::read_matrix(input, "covariance").cast<double>();
  if (input.exist("adjacency")) {
    const Matrix adjacency = hdf5::read_matrix(input, "adjacency");
    problem.neighbours.resize(adjacency.rows());
    for (int region = 0; region < adjacency.rows(); ++region)
      for (int other = 0; other < adjacency.cols(); ++other)
        if (adjacency(region, other) != 0) problem.neighbours[region].push_back(other);
  }
  MethodSettings settings;
  if (input.exist("regularisation")) settings.regularisation = hdf5::read<double>(input, "regularisation");
  return make_solver(hdf5::read<std::string>(input, "method"), problem, settings)
      ->apply(hdf5::read_matrix(input, "data"))
      .activity;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const HighFive::File input(argv[1]);
  HighFive::File output(argv[2], HighFive::File::Truncate);
  if (input.exist("method")) {
    hdf5::write(output, "result", estimate(input));
    return 0;
  }
  std::vector<double> p_values;
  for (const auto& row : hdf5::read<std::vector<std::vector<double>>>(input, "differences"))
    p_values.push_back(wilcoxon_p(row));
  output.createDataSet("result", p_values);
}
