#include "network.hpp"

#include "adaptive/model.hpp"
#include "baselines.hpp"
#include "paper_model.hpp"

namespace candle {

at::Tensor to_tensor(const Matrix& matrix) {
  at::Tensor tensor = torch::empty({matrix.rows(), matrix.cols()});
  Matrix::Map(tensor.data_ptr<float>(), matrix.rows(), matrix.cols()) = matrix;
  return tensor;
}

Matrix to_matrix(const at::Tensor& tensor) {
  const at::Tensor dense = tensor.to(at::kCPU, at::kFloat).contiguous();
  return Matrix::Map(dense.const_data_ptr<float>(), dense.size(0), dense.size(1));
}

at::Tensor Layer::add_weights(const char* name, std::int64_t outputs, std::int64_t inputs, double deviation) {
  return register_parameter(name, deviation * torch::randn({outputs, inputs}));
}

at::Tensor Layer::add_constants(const char* name, std::int64_t count, double value) {
  return register_parameter(name, torch::full({count}, value));
}

const Names& architectures() {
  static const Names names = {"paper", "adaptive", "deepsif", "convdip"};
  return names;
}

std::shared_ptr<Network> make_network(const Config& config, const Layout& layout) {
  const std::string architecture = config.choice("model.architecture", architectures());
  if (architecture == "adaptive") return std::make_shared<adaptive::Model>(config);
  if (architecture == "deepsif") return make_deepsif(layout);
  if (architecture == "convdip") return make_convdip(layout, config.seed());
  return std::make_shared<PaperModel>(config, layout);
}

}  // namespace candle
