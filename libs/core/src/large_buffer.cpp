#include "candle/core/large_buffer.hpp"

#include <sys/mman.h>

#include <new>

namespace candle {

LargeBuffer::LargeBuffer(Index count) {
  constexpr size_t huge_page = size_t{2} << 20U;
  constexpr size_t cache_line = 64;
  const size_t wanted = count * sizeof(float);
  const size_t alignment = wanted >= 8 * huge_page ? huge_page : cache_line;
  const size_t bytes = (wanted / alignment + 1) * alignment;
  data_.reset(static_cast<float*>(std::aligned_alloc(alignment, bytes)));
  if (!data_) throw std::bad_alloc();
  if (alignment == huge_page) madvise(data_.get(), bytes, MADV_HUGEPAGE);
}

}  // namespace candle
