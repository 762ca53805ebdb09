#include "metrics_log.hpp"

#include "candle/core/files.hpp"

namespace candle {

MetricsLog::MetricsLog(const Path& file, std::uintmax_t bytes) : file_(file), stream_(file, std::ios::app) {
  if (!stream_) throw InputError(file, "cannot be written");
  // A node that crashed may have left fewer, and half a line.
  if (this->bytes() < bytes) bytes = read_bytes(file).rfind('\n') + 1;
  std::filesystem::resize_file(file, bytes);
}

void MetricsLog::append(const Row& row) {
  if (!(stream_ << row.dump() << '\n' << std::flush))
    throw std::runtime_error(file_.string() + ": cannot be written; is the disk full?");
}

}  // namespace candle
