#pragma once

namespace candle {

/// Loading LibTorch takes several times as long as a classical method does, so candle-infer is built twice.
/// In the build without LibTorch this hands the whole command over to the other, and does not return.
void require_models(char** argv);

}  // namespace candle
