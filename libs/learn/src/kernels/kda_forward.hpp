// The fused KDA kernel, once for every back end; docs/methods.md derives it. A back end includes this file
// and kda_backward.hpp inside its own namespace, so they have no include guards. It first defines:
//   CANDLE_KERNEL   what marks a function of the kernel
//   Lanes, lanes    floats side by side, a vector register or a warp, with arithmetic and with
//                   splat, load, store, prefetch, exponential and total (the sum over the lanes)
//   worker(), workers(), synchronise()   the team that shares one head, and its barrier
//   multiply<TransposeA, TransposeB>(a, b, c, rows, columns, depth, add)   by the team, without a barrier
// Between two barriers no worker reads what another writes.

CANDLE_KERNEL Lanes sigmoid(Lanes x) { return splat(1) / (splat(1) + exponential(splat(0) - x)); }

CANDLE_KERNEL float dot(const float* a, const float* b, int size) {
  Lanes sum = splat(0);
  for (int column = 0; column < size; column += lanes) sum = sum + load(a + column) * load(b + column);
  return total(sum);
}

/// The inputs that a causal convolution sees at one step, for a few channels.
struct Convolution {
  CANDLE_KERNEL Lanes advance(Lanes input) {
    Lanes sum = splat(0);
    for (int tap = 0; tap < convolution_width; ++tap) {
      inputs[tap] = tap + 1 < convolution_width ? inputs[(tap + 1) % convolution_width] : input;
      sum = sum + taps[tap] * inputs[tap];
    }
    return sum;
  }

  Lanes taps[convolution_width];
  Lanes inputs[convolution_width];
};

/// One head of one window, a chunk at a time. G is the running sum of the log-decay within the chunk, less
/// its value in the middle, and the state is kept as it would be after decaying to that middle.
template <class Real>
struct KdaHead {
  static constexpr int chunk = kda_chunk;

  CANDLE_KERNEL KdaHead(const KdaArrays<Real>& all, int number, float* workspace)
      : arrays(all), index(number), size(all.size), unused(workspace) {}

  /// `rows` rows of the workspace.
  CANDLE_KERNEL float* take(int rows, int columns) {
    unused += rows * columns;
    return unused - rows * columns;
  }

  [[nodiscard]] CANDLE_KERNEL bool exists(int row) const {
    return start + row >= 0 && start + row < arrays.time;
  }

  /// Where a row of the chunk is in an array of [windows, time, parts, heads].
  [[nodiscard]] CANDLE_KERNEL std::size_t place(int row, int part = 0, int parts = 1) const {
    const std::size_t step = static_cast<std::size_t>(index / arrays.heads) * arrays.time + start + row;
    return (step * parts + part) * arrays.heads + index % arrays.heads;
  }
  [[nodiscard]] CANDLE_KERNEL int tap_place(int tap, int part) const {
    return ((tap * 3 + part) * arrays.heads + index % arrays.heads) * size;
  }
  [[nodiscard]] CANDLE_KERNEL float* saved_state(int number) const {
    return arrays.states + (static_cast<std::size_t>(index) * arrays.chunks() + number) * size * size;
  }
  [[nodiscard]] CANDLE_KERNEL float beta(int row) const { return exists(row) ? arrays.beta[place(row)] : 0; }

  CANDLE_KERNEL Lanes read(const Real* values, int row, int column, int part = 0, int parts = 1) const {
    if (exists(row + ahead)) prefetch(values + place(row + ahead, part, parts) * size + column);
    return exists(row) ? load(values + place(row, part, parts) * size + column) : splat(0);
  }
  CANDLE_KERNEL void write(Lanes value, Real* values, int row, int column, int part = 0,
                           int parts = 1) const {
    if (exists(row + ahead)) prefetch(values + place(row + ahead, part, parts) * size + column);
    if (exists(row)) store(value, values + place(row, part, parts) * size + column);
  }

  CANDLE_KERNEL void clear(float* values, int rows) const {
    for (int at = worker() * lanes; at < rows * size; at += workers() * lanes) store(splat(0), values + at);
  }

  /// Ready for the chunk's first row.
  [[nodiscard]] CANDLE_KERNEL Convolution convolution(int part, int column) const {
    Convolution filter;
    for (int tap = 0; tap < convolution_width; ++tap) {
      filter.taps[tap] = load(arrays.taps + tap_place(tap, part) + column);
      filter.inputs[tap] = read(arrays.projected, tap - convolution_width, column, part, 3);
    }
    return filter;
  }

  CANDLE_KERNEL void read_decay(int column, bool forward) const {
    Lanes running = splat(0);
    for (int row = 0; row < chunk; ++row) {
      const Lanes step = splat(strongest_log_decay) * sigmoid(read(arrays.decay, row, column));
      running = running + step;
      store(step, log_decay + row * size + column);
      store(running, falling + row * size + column);
    }
    const Lanes first_half = load(falling + (chunk / 2 - 1) * size + column);
    const Lanes second_half = running - first_half;
    store(first_half, middle + column);
    store(exponential(load(far_half + column) + (forward ? first_half : second_half)), bridge + column);
    store(forward ? second_half : first_half, far_half + column);
  }

  /// Fills `activated`, and all that depends on the decay alone.
  CANDLE_KERNEL void read_chunk(int number, bool forward) {
    start = number * chunk;
    ahead = forward ? chunk : -chunk;
    for (int item = worker() * lanes; item < 4 * size; item += workers() * lanes) {
      const int part = item / size;
      const int column = item % size;
      if (part == 3) {
        read_decay(column, forward);
        continue;
      }
      Convolution filter = convolution(part, column);
      for (int row = 0; row < chunk; ++row) {
        const Lanes convolved = filter.advance(read(arrays.projected, row, column, part, 3));
        store(convolved * sigmoid(convolved), activated + (part * chunk + row) * size + column);
      }
    }
    synchronise();
  }

  [[nodiscard]] CANDLE_KERNEL float query_scale() const { return 1 / sqrtf(static_cast<float>(size)); }

  CANDLE_KERNEL void scale_queries_and_keys() const {
    for (int row = worker(); row < chunk; row += workers()) {
      const float* query = activated + row * size;
      const float* key = query + chunk * size;
      const float of_query = 1 / sqrtf(dot(query, query, size) + length_epsilon);
      const float of_key = 1 / sqrtf(dot(key, key, size) + length_epsilon);
      inverse_lengths[row] = of_query;
      inverse_lengths[chunk + row] = of_key;
      for (int column = 0; column < size; column += lanes) {
        const int at = row * size + column;
        const Lanes factor = exponential(load(falling + at) - load(middle + column));
        const Lanes unit_key = load(key + column) * splat(of_key);
        store(factor, falling + at);
        store(load(query + column) * splat(of_query * query_scale()) * factor, readers + at);
        store(unit_key * factor, readers + chunk * size + at);
        store(unit_key / factor, writers + at);
      }
    }
  }

  /// Leaves a query the steps up to its own, and a key those before.
  CANDLE_KERNEL void keep_causal(float* pairs) const {
    for (int row = worker(); row < 2 * chunk; row += workers())
      for (int column = row < chunk ? row + 1 : row - chunk; column < chunk; ++column)
        pairs[row * chunk + column] = 0;
  }

  /// From the chunk's first state: the corrections, and in `readings` the outputs and then the residuals.
  CANDLE_KERNEL void solve(const float* first_state) const {
    multiply<false, false>(readers, first_state, readings, 2 * chunk, size, size, false);
    multiply<false, true>(readers, writers, overlaps, 2 * chunk, chunk, size, false);
    synchronise();
    keep_causal(overlaps);
    for (int column = worker() * lanes; column < size; column += workers() * lanes)
      for (int row = 0; row < chunk; ++row) {
        const int at = row * size + column;
        Lanes residual = load(activated + 2 * chunk * size + at) - load(readings + chunk * size + at);
        for (int before = 0; before < row; ++before)
          residual = residual - splat(overlaps[(chunk + row) * chunk + before]) *
                                    load(corrections + before * size + column);
        store(residual, readings + chunk * size + at);
        store(splat(beta(row)) * residual, corrections + at);
      }
    synchronise();
    multiply<false, false>(overlaps, corrections, readings, chunk, size, chunk, true);
  }

  [[nodiscard]] CANDLE_KERNEL float inverse_rms(const float* row) const {
    return 1 / sqrtf(dot(row, row, size) / static_cast<float>(size) + norm_epsilon);
  }

  CANDLE_KERNEL void forward() {
    clear(state, size);
    clear(far_half, 1);
    synchronise();
    for (int number = 0; number < arrays.chunks(); ++number) {
      read_chunk(number, true);
      scale_queries_and_keys();
      float* const saved = arrays.states != nullptr ? saved_state(number) : nullptr;
      for (int row = worker(); row < size; row += workers()) {
        const Lanes factor = splat(bridge[row]);
        for (int at = row * size; at < (row + 1) * size; at += lanes) {
          const Lanes decayed = load(state + at) * factor;
          store(decayed, state + at);
          if (saved != nullptr) store(decayed, saved + at);
        }
      }
      synchronise();
      solve(state);
      multiply<true, false>(writers, corrections, state, size, size, chunk, true);
      synchronise();
      for (int row = worker(); row < chunk; row += workers()) {
        const Lanes scale = splat(inverse_rms(readings + row * size));
        for (int column = 0; column < size; column += lanes)
          write(load(readings + row * size + column) * scale * sigmoid(read(arrays.gate, row, column)),
                arrays.output, row, column);
      }
    }
  }

  const KdaArrays<Real> arrays;
  const int index;
  const int size;
  float* unused;
  int start = 0;  ///< the chunk's first step
  int ahead = 0;  ///< from there to the next chunk's in turn

  float* const state = take(size, size);           ///< its gradient, in the backward pass
  float* const activated = take(3 * chunk, size);  ///< q, k and v after the SiLU
  float* const log_decay = take(chunk, size);      ///< g
  float* const falling = take(chunk, size);        ///< e^G
  float* const readers = take(2 * chunk, size);    ///< q e^G, then k e^G
  float* const writers = take(chunk, size);        ///< k e^-G
  float* const readings = take(2 * chunk, size);   ///< readers times the state
  float* const corrections = take(chunk, size);    ///< E
  float* const middle = take(1, size);             ///< the running sum there
  float* const far_half = take(1, size);           ///< the log-decay on the way to the next chunk in turn
  float* const bridge = take(1, size);  ///< the decay between the last chunk's middle and this one's
  float* const overlaps = take(2 * chunk, chunk);  ///< readers times writers
  float* const inverse_lengths = take(2, chunk);   ///< of q, then of k
};
