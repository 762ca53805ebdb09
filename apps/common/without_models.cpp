#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "candle/learn/trained_model.hpp"
#include "common/models.hpp"

namespace candle {
namespace {

[[noreturn]] void unreachable() { throw std::logic_error("a model was used before require_models"); }

}  // namespace

void require_models(char** argv) {
  const Path program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("candle-infer-model");
  execv(program.c_str(), argv);
  throw std::system_error(errno, std::generic_category(), program.string());
}

// What the linker asks for in place of the library `learn`.
TrainedModel::TrainedModel(const Path& /*file*/) { unreachable(); }

Preprocessing TrainedModel::preprocessing() const { unreachable(); }

std::unique_ptr<Solver> TrainedModel::prepare(const Problem& /*problem*/, Names& /*notes*/) const {
  unreachable();
}

}  // namespace candle
