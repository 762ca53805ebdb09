// The fused KDA kernel, once for every back end; docs/methods.md derives it. A back end includes this file
// and kda_backward.hpp inside its own namespace, so they have no include guards. It first defines:
//   CANDLE_KERNEL   what marks a function of the kernel
//   Lanes, lanes    floats side by side, a vector register or a warp, with arithmetic and with
//                   splat, load, store, prefetch, exponential and total (the sum over the lanes)
//   padding         unused floats after each row of the workspace
//   worker(), workers(), synchronise()   the team that shares one head, and its barrier
//   multiply<TransposeA, TransposeB>(a, b, c, rows, columns, depth, add)   by the team, without a barrier
// Between two barriers no worker reads what another writes. A column is loaded whole before any of it is
// stored, so that no load waits for a store that might overlap it.

CANDLE_KERNEL Lanes sigmoid(Lanes x) { return splat(1) / (splat(1) + exponential(splat(0) - x)); }

template <class Value>
CANDLE_KERNEL float dot(const float* a, const Value* b, int size) {
  Lanes sum = splat(0);
  for (int column = 0; column < size; column += lanes) sum = sum + load(a + column) * load(b + column);
  return total(sum);
}

/// A causal convolution over one chunk, for a few channels.
struct Convolution {
  static constexpr int overhang = convolution_width - 1;

  [[nodiscard]] CANDLE_KERNEL Lanes at(int row) const {
    Lanes sum = taps[0] * inputs[row];
    for (int tap = 1; tap < convolution_width; ++tap) sum = sum + taps[tap] * inputs[row + tap];
    return sum;
  }

  Lanes taps[convolution_width];
  Lanes inputs[overhang + kda_chunk];
};

/// One head of one window, a chunk at a time. G is the running sum of the log-decay within the chunk, less
/// its value in the middle, and the state is kept as it would be after decaying to that middle.
template <class Real>
struct KdaHead {
  static constexpr int chunk = kda_chunk;
  /// The parts of `projected`. The decay counts as a fourth where work is shared out.
  static constexpr int value_part = 2, decay_part = 3;

  CANDLE_KERNEL KdaHead(const KdaArrays<Real>& all, int number, float* workspace)
      : arrays(all), index(number), size(all.size), unused(workspace) {}

  /// `rows` rows of the workspace.
  CANDLE_KERNEL Rows<float> take(int rows, int columns) {
    const Rows<float> taken{unused, columns + padding};
    unused = taken[rows];
    return taken;
  }

  [[nodiscard]] CANDLE_KERNEL bool exists(int row) const {
    return (row >= 0 || start > 0) && row < arrays.time - start;
  }

  /// The chunk's rows in an array of [windows, time, parts, heads, width].
  template <class Value>
  [[nodiscard]] CANDLE_KERNEL Rows<Value> steps(Value* values, int width, int part = 0, int parts = 1) const {
    const std::size_t step = static_cast<std::size_t>(index / arrays.heads) * arrays.time + start;
    return {values + ((step * parts + part) * arrays.heads + index % arrays.heads) * width,
            parts * arrays.heads * width};
  }
  [[nodiscard]] CANDLE_KERNEL int tap_place(int tap, int part) const {
    return ((tap * 3 + part) * arrays.heads + index % arrays.heads) * size;
  }
  /// Of the chunk `offset` after this one.
  [[nodiscard]] CANDLE_KERNEL Rows<Real> saved(int offset = 0) const {
    const std::size_t number = static_cast<std::size_t>(index) * arrays.chunks() + start / chunk + offset;
    return {arrays.saved + number * arrays.saved_rows() * size, size};
  }

  [[nodiscard]] CANDLE_KERNEL Lanes read(Rows<const Real> values, int row, int column) const {
    if (row >= 0 && exists(row + ahead)) prefetch(values[row + ahead] + column);
    return exists(row) ? load(values[row] + column) : splat(0);
  }
  CANDLE_KERNEL void write(Lanes value, Rows<Real> values, int row, int column) const {
    if (workers() == 1 && exists(row + ahead)) prefetch(values[row + ahead] + column);
    if (exists(row)) store(value, values[row] + column);
  }

  CANDLE_KERNEL void clear(Rows<float> values, int rows) const {
    for (int row = worker(); row < rows; row += workers())
      for (int column = 0; column < size; column += lanes) store(splat(0), values[row] + column);
  }

  [[nodiscard]] CANDLE_KERNEL Convolution convolution(int part, int column) const {
    Convolution filter;
    for (int tap = 0; tap < convolution_width; ++tap)
      filter.taps[tap] = load(arrays.taps + tap_place(tap, part) + column);
    const auto projected = steps(arrays.projected, size, part, 3);
    for (int row = -Convolution::overhang; row < chunk; ++row)
      filter.inputs[Convolution::overhang + row] = read(projected, row, column);
    return filter;
  }

  CANDLE_KERNEL void activate(int part, int column) const {
    const Convolution filter = convolution(part, column);
    for (int row = 0; row < chunk; ++row) {
      const Lanes convolved = filter.at(row);
      store(convolved * sigmoid(convolved), activated[part * chunk + row] + column);
    }
  }

  CANDLE_KERNEL void read_decay(int column) const {
    Lanes inputs[chunk];
    for (int row = 0; row < chunk; ++row) inputs[row] = read(steps(arrays.decay, size), row, column);
    Lanes running = splat(0);
    for (int row = 0; row < chunk; ++row) {
      const Lanes step = splat(strongest_log_decay) * sigmoid(inputs[row]);
      running = running + step;
      store(step, log_decay[row] + column);
      store(running, falling[row] + column);
    }
    const Lanes first_half = load(falling[chunk / 2 - 1] + column);
    const Lanes second_half = running - first_half;
    store(first_half, middle + column);
    store(exponential(load(far_half.first + column) + (ahead > 0 ? first_half : second_half)),
          bridge + column);
    store(ahead > 0 ? second_half : first_half, far_half.first + column);
  }

  /// Fills `activated`, and all that depends on the decay alone. The backward pass needs the saved readings
  /// in place of the values.
  CANDLE_KERNEL void read_chunk(int number, bool forward) {
    start = number * chunk;
    ahead = forward ? chunk : -chunk;
    for (int item = worker() * lanes; item < 4 * size; item += workers() * lanes) {
      const int part = item / size;
      const int column = item % size;
      if (part == decay_part) {
        read_decay(column);
      } else if (forward || part != value_part) {
        activate(part, column);
      } else {
        Lanes values[2 * chunk];
        for (int row = 0; row < 2 * chunk; ++row) values[row] = load(saved()[size + row] + column);
        for (int row = 0; row < 2 * chunk; ++row) store(values[row], readings[row] + column);
      }
    }
    synchronise();
  }

  [[nodiscard]] CANDLE_KERNEL float query_scale() const { return 1 / sqrtf(static_cast<float>(size)); }

  CANDLE_KERNEL void scale_query_and_key(int row) const {
    const float beta = exists(row) ? *steps(arrays.beta, 1)[row] : 0;
    const float* query = activated[row];
    const float* key = activated[chunk + row];
    const float of_query = 1 / sqrtf(dot(query, query, size) + length_epsilon);
    const float of_key = 1 / sqrtf(dot(key, key, size) + length_epsilon);
    for (int column = 0; column < size; column += lanes) {
      const Lanes factor = exponential(load(falling[row] + column) - load(middle + column));
      const Lanes unit_key = load(key + column) * splat(of_key);
      store(load(query + column) * splat(of_query * query_scale()) * factor, readers[row] + column);
      store(factor, falling[row] + column);
      store(unit_key * factor, readers[chunk + row] + column);
      store(unit_key / factor, writers[row] + column);
    }
    inverse_lengths[0][row] = of_query;
    inverse_lengths[1][row] = of_key;
    betas[row] = beta;
  }

  CANDLE_KERNEL void decay_state() const {
    for (int turn = 0, row = worker(); turn < size / workers(); ++turn, row += workers()) {
      const Lanes factor = splat(bridge[row]);
      for (int column = 0; column < size; column += lanes) {
        const Lanes decayed = load(state[row] + column) * factor;
        store(decayed, state[row] + column);
        if (ahead > 0 && arrays.saved != nullptr) store(decayed, saved()[row] + column);
      }
    }
  }

  /// Forward substitution. A query sees the steps up to its own, and a key those before.
  CANDLE_KERNEL void solve(int column) const {
    Lanes outputs[chunk];
    Lanes residuals[chunk];
    Lanes solved[chunk];
    CANDLE_UNROLLED
    for (int row = 0; row < chunk; ++row) {
      residuals[row] =
          load(activated[value_part * chunk + row] + column) - load(readings[chunk + row] + column);
      outputs[row] = load(readings[row] + column);
      CANDLE_UNROLLED
      for (int before = 0; before < row; ++before) {
        residuals[row] = residuals[row] - splat(overlaps[chunk + row][before]) * solved[before];
        outputs[row] = outputs[row] + splat(overlaps[row][before]) * solved[before];
      }
      solved[row] = splat(betas[row]) * residuals[row];
      outputs[row] = outputs[row] + splat(overlaps[row][row]) * solved[row];
    }
    for (int row = 0; row < chunk; ++row) {
      store(solved[row], corrections[row] + column);
      store(outputs[row], readings[row] + column);
      if (arrays.saved == nullptr) continue;
      store(outputs[row], saved()[size + row] + column);
      store(residuals[row], saved()[size + chunk + row] + column);
    }
  }

  [[nodiscard]] CANDLE_KERNEL float inverse_rms(const float* row) const {
    return 1 / sqrtf(dot(row, row, size) / static_cast<float>(size) + norm_epsilon);
  }

  CANDLE_KERNEL void write_output(int row) const {
    const Lanes scale = splat(inverse_rms(readings[row]));
    for (int column = 0; column < size; column += lanes)
      write(load(readings[row] + column) * scale * sigmoid(read(steps(arrays.gate, size), row, column)),
            steps(arrays.output, size), row, column);
  }

  CANDLE_KERNEL void forward() {
    clear(state, size);
    clear(far_half, 1);
    synchronise();
    for (int number = 0; number < arrays.chunks(); ++number) {
      read_chunk(number, true);
      for (int row = worker(); row < chunk; row += workers()) scale_query_and_key(row);
      decay_state();
      synchronise();
      multiply<false, false>(readers, state, readings, 2 * chunk, size, size, false);
      multiply<false, true>(readers, writers, overlaps, 2 * chunk, chunk, size, false);
      synchronise();
      for (int column = worker() * lanes; column < size; column += workers() * lanes) solve(column);
      synchronise();
      for (int row = worker(); row < chunk; row += workers()) write_output(row);
      multiply<true, false>(writers, corrections, state, size, size, chunk, true);
    }
  }

  const KdaArrays<Real> arrays;
  const int index;
  const int size;
  float* unused;
  int start = 0;  ///< the chunk's first step
  int ahead = 0;  ///< from there to the next chunk's in turn

  const Rows<float> state = take(size, size);           ///< its gradient, in the backward pass
  const Rows<float> activated = take(3 * chunk, size);  ///< q, k and v after the SiLU
  const Rows<float> log_decay = take(chunk, size);      ///< g
  const Rows<float> falling = take(chunk, size);        ///< e^G
  const Rows<float> readers = take(2 * chunk, size);    ///< q e^G, then k e^G
  const Rows<float> writers = take(chunk, size);        ///< k e^-G
  const Rows<float> readings = take(2 * chunk, size);   ///< readers times the state; outputs, then residuals
  const Rows<float> corrections = take(chunk, size);    ///< E
  const Rows<float> far_half = take(1, size);  ///< the log-decay on the way to the next chunk in turn
  float* const middle = take(1, size).first;   ///< the running sum there
  float* const bridge = take(1, size).first;   ///< the decay between the last chunk's middle and this one's
  const Rows<float> overlaps = take(2 * chunk, chunk);  ///< readers times writers
  const Rows<float> inverse_lengths = take(2, chunk);   ///< of q, then of k
  float* const betas = take(1, chunk).first;
};
