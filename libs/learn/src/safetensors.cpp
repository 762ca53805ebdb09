#include "safetensors.hpp"

#include <fmt/ranges.h>
#include <torch/types.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "candle/core/save_file.hpp"

namespace candle {
namespace {

using Json = nlohmann::json;
constexpr size_t length_bytes = sizeof(std::uint64_t);
constexpr const char* metadata_key = "__metadata__";

std::string checksum_text(std::string_view bytes) {
  return fmt::format("{:08x}", checksum(std::as_bytes(std::span(bytes))));
}

std::string header_text(const Json& header) {
  return header.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Of the header with its keys in order, and without that checksum.
std::string header_checksum(Json header) {
  header[metadata_key].erase("header_crc32");
  return checksum_text(header_text(header));
}

at::Tensor read_tensor(const Json& entry, std::string_view data, const Path& file) {
  const auto shape = entry.at("shape").get<std::vector<std::int64_t>>();
  const auto [begin, end] = entry.at("data_offsets").get<std::array<size_t, 2>>();
  double bytes = sizeof(float);
  for (const std::int64_t size : shape) bytes *= size < 0 ? NAN : static_cast<double>(size);
  if (entry.at("dtype") != "F32") throw InputError(file, "holds tensors that are not 32-bit floats");
  if (begin > end || end > data.size() || bytes != static_cast<double>(end - begin))
    throw InputError(file, "is cut short or damaged");
  at::Tensor tensor = torch::empty(shape);
  data.copy(static_cast<char*>(tensor.data_ptr()), end - begin, begin);
  return tensor;
}

}  // namespace

TensorFile TensorFile::read(const Path& file) {
  const std::string bytes = read_bytes(file);
  std::uint64_t length = 0;
  if (bytes.size() > length_bytes) std::memcpy(&length, bytes.data(), length_bytes);
  if (length == 0 || length > bytes.size() - length_bytes)
    throw InputError(file, "is not a safetensors file, or is cut short");
  const std::string_view data = std::string_view(bytes).substr(length_bytes + length);
  TensorFile contents;
  try {
    const Json header = Json::parse(bytes.substr(length_bytes, length));
    for (const auto& [name, entry] : header.items()) {
      if (name == metadata_key)
        entry.get_to(contents.metadata);
      else
        contents.tensors[name] = read_tensor(entry, data, file);
    }
    // Whoever edits a file leaves out crc32, and with it this one.
    if (const auto stored = contents.metadata.extract("header_crc32");
        stored && contents.metadata.contains("crc32") && stored.mapped() != header_checksum(header))
      throw InputError(file, "is damaged: its header does not match its checksum");
  } catch (const Json::exception&) {
    throw InputError(file, "is not a safetensors file, or its header is damaged");
  }
  if (const auto stored = contents.metadata.extract("crc32");
      stored && stored.mapped() != checksum_text(data))
    throw InputError(file, "is damaged: its values do not match their checksum");
  return contents;
}

at::Tensor TensorFile::tensor(const std::string& name, at::IntArrayRef shape, const Path& file) const {
  const auto found = tensors.find(name);
  if (found == tensors.end() || found->second.sizes() != shape)
    throw InputError(file, "lacks a tensor {} of shape [{}]", name, fmt::join(shape, ", "));
  return found->second;
}

void TensorFile::write(const Path& file) const {
  Json header = {{metadata_key, metadata}};
  std::string data;
  for (const auto& [name, tensor] : tensors) {
    const at::Tensor dense = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
    header[name] = {{"dtype", "F32"},
                    {"shape", dense.sizes().vec()},
                    {"data_offsets", {data.size(), data.size() + dense.nbytes()}}};
    data.append(static_cast<const char*>(dense.const_data_ptr()), dense.nbytes());
  }
  header[metadata_key]["crc32"] = checksum_text(data);
  header[metadata_key]["header_crc32"] = header_checksum(header);
  std::string text = header_text(header);
  text.resize((text.size() + length_bytes - 1) / length_bytes * length_bytes, ' ');
  const auto length = std::bit_cast<std::array<char, length_bytes>>(std::uint64_t{text.size()});
  save_file(file, std::string(length.begin(), length.end()) + text + data);
}

}  // namespace candle
