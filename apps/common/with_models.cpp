#include "common/models.hpp"

namespace candle {

void require_models(char** /*argv*/) {}

}  // namespace candle
