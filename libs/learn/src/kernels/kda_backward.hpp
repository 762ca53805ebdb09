// The backward pass of kda_forward.hpp, which says how both are included. It goes through the chunks from the
// last, with what the forward pass saved of each. A name with d_ is a gradient.

template <class Real>
struct KdaGradient {
  static constexpr int chunk = kda_chunk;
  static constexpr int overhang = Convolution::overhang;

  CANDLE_KERNEL KdaGradient(const KdaArrays<Real>& all, int number, float* workspace)
      : head(all, number, workspace) {}

  /// Before the state's gradient decays from the later chunk's middle to this one's.
  CANDLE_KERNEL void through_bridge() const {
    const int later = head.exists(chunk) ? 1 : 0;  // after the last chunk the gradient is zero
    for (int turn = 0, row = worker(); turn < size / workers(); ++turn, row += workers())
      d_bridge[row] = dot(head.state[row], head.saved(later)[row], size);
    if (head.start == 0) return;
    for (int at = worker() * lanes; at < head.arrays.saved_rows() * size; at += workers() * lanes)
      prefetch(head.saved(-1).first + at);
  }

  /// For y = `scale` x, where `share` is -(d scale / dx) / (scale x).
  CANDLE_KERNEL void through_norm(const float* x, const float* d_y, float* d_x, float scale,
                                  float share) const {
    const Lanes along = splat(share * dot(x, d_y, size));
    for (int at = 0; at < size; at += lanes)
      store(splat(scale) * (load(d_y + at) - along * load(x + at)), d_x + at);
  }

  CANDLE_KERNEL void through_gate_and_norm(int row) const {
    const float* const output = head.readings[row];
    const float scale = head.inverse_rms(output);
    for (int column = 0; column < size; column += lanes) {
      const Lanes gate = sigmoid(head.read(head.steps(head.arrays.gate, size), row, column));
      const Lanes d_normed = head.read(head.steps(head.arrays.d_output, size), row, column) * gate;
      head.write(d_normed * load(output + column) * splat(scale) * (splat(1) - gate),
                 head.steps(head.arrays.d_gate, size), row, column);
      store(d_normed, d_readings[row] + column);
    }
    through_norm(output, d_readings[row], d_readings[row], scale, scale * scale / static_cast<float>(size));
  }

  /// The transposed triangular system. The keys' readings have the gradient of v, negated.
  CANDLE_KERNEL void substitute_back(int column) const {
    Lanes sums[chunk];
    Lanes d_values[chunk];
    for (int row = 0; row < chunk; ++row) sums[row] = load(d_corrections[row] + column);
    CANDLE_UNROLLED
    for (int row = chunk - 1; row >= 0; --row) {
      const Lanes d_output = load(d_readings[row] + column);
      sums[row] = sums[row] + splat(head.overlaps[row][row]) * d_output;
      d_values[row] = splat(head.betas[row]) * sums[row];
      CANDLE_UNROLLED
      for (int before = 0; before < row; ++before)
        sums[before] = sums[before] + splat(head.overlaps[row][before]) * d_output -
                       splat(head.overlaps[chunk + row][before]) * d_values[row];
    }
    for (int row = 0; row < chunk; ++row) {
      store(sums[row], d_corrections[row] + column);
      store(splat(0) - d_values[row], d_readings[chunk + row] + column);
      store(d_values[row], head.activated[head.value_part * chunk + row] + column);
    }
  }

  CANDLE_KERNEL void through_solve() const {
    multiply<false, false>(head.writers, head.state, d_corrections, chunk, size, size, false);
    multiply<false, true>(head.corrections, head.state, d_writers, chunk, size, size, false);
    multiply<false, true>(head.readers, head.writers, head.overlaps, 2 * chunk, chunk, size, false);
    synchronise();
    for (int column = worker() * lanes; column < size; column += workers() * lanes) substitute_back(column);
    synchronise();
    multiply<false, true>(d_readings, head.saved(), d_readers, 2 * chunk, size, size, false);
    multiply<false, true>(d_readings, head.corrections, d_overlaps, 2 * chunk, chunk, size, false);
    multiply<true, false>(head.readers, d_readings, head.state, size, size, 2 * chunk, true);
    synchronise();
    for (int row = worker(); row < chunk; row += workers()) {
      const float d_beta = dot(d_corrections[row], head.readings[chunk + row], size);
      if (head.exists(row)) *head.steps(head.arrays.d_beta, 1)[row] = d_beta;
      for (int after = row + 1; after < chunk; ++after)
        d_overlaps[row][after] = d_overlaps[chunk + row][after] = 0;
      d_overlaps[chunk + row][row] = 0;
    }
    synchronise();
    multiply<false, false>(d_overlaps, head.writers, d_readers, 2 * chunk, size, chunk, true);
    multiply<true, false>(d_overlaps, head.readers, d_writers, chunk, size, 2 * chunk, true);
  }

  /// Leaves the gradient of G in `d_writers`, and those of the query and the key in `activated`.
  CANDLE_KERNEL void through_query_and_key(int row) const {
    for (int column = 0; column < size; column += lanes) {
      const Lanes d_query = load(d_readers[row] + column);
      const Lanes d_key = load(d_readers[chunk + row] + column);
      const Lanes d_writer = load(d_writers[row] + column);
      const Lanes factor = load(head.falling[row] + column);
      store(d_query * load(head.readers[row] + column) + d_key * load(head.readers[chunk + row] + column) -
                d_writer * load(head.writers[row] + column),
            d_writers[row] + column);
      store(d_query * factor * splat(head.query_scale()), d_readers[row] + column);
      store(d_key * factor + d_writer / factor, d_readers[chunk + row] + column);
    }
    for (int part = 0; part < head.value_part; ++part) {
      float* const values = head.activated[part * chunk + row];
      const float scale = head.inverse_lengths[part][row];
      through_norm(values, d_readers[part * chunk + row], values, scale, scale * scale);
    }
  }

  CANDLE_KERNEL void through_decay(int column) const {
    Lanes d_log_decay = load(d_bridge + column);
    for (int row = chunk - 1; row >= 0; --row) {
      d_log_decay = d_log_decay + load(d_writers[row] + column);
      const Lanes step = load(head.log_decay[row] + column);
      head.write(d_log_decay * step * (splat(1) - step * splat(1 / strongest_log_decay)),
                 head.steps(head.arrays.d_decay, size), row, column);
    }
  }

  /// `activated` holds its own gradient by now.
  CANDLE_KERNEL void through_convolution(int part, int column) const {
    float* const all_d_taps = head.arrays.d_taps + column +
                              static_cast<std::size_t>(head.index / head.arrays.heads) * convolution_width *
                                  3 * head.arrays.heads * size;
    const Convolution filter = head.convolution(part, column);
    // The transpose of a convolution has its taps reversed, and looks ahead.
    Convolution transposed;
    Lanes d_taps[convolution_width];
    for (int tap = 0; tap < convolution_width; ++tap) {
      transposed.taps[tap] = filter.taps[overhang - tap];
      d_taps[tap] = load(all_d_taps + head.tap_place(tap, part));
    }
    for (int row = 0; row < chunk; ++row) {
      const Lanes convolved = filter.at(row);
      const Lanes gate = sigmoid(convolved);
      transposed.inputs[row] = load(head.activated[part * chunk + row] + column) * gate *
                               (splat(1) + convolved * (splat(1) - gate));
      for (int tap = 0; tap < convolution_width; ++tap)
        d_taps[tap] = d_taps[tap] + transposed.inputs[row] * filter.inputs[row + tap];
    }
    for (int row = 0; row < overhang; ++row) {
      float* const later = d_overhang[part * overhang + row] + column;
      transposed.inputs[chunk + row] = load(later);
      store(transposed.inputs[row], later);
    }
    for (int tap = 0; tap < convolution_width; ++tap)
      store(d_taps[tap], all_d_taps + head.tap_place(tap, part));
    for (int row = 0; row < chunk; ++row)
      head.write(transposed.at(row), head.steps(head.arrays.d_projected, size, part, 3), row, column);
  }

  CANDLE_KERNEL void backward() {
    head.clear(head.state, size);
    head.clear(head.far_half, 1);
    head.clear(d_overhang, 3 * overhang);
    synchronise();
    for (int number = head.arrays.chunks() - 1; number >= 0; --number) {
      head.read_chunk(number, false);
      for (int row = worker(); row < chunk; row += workers()) {
        through_gate_and_norm(row);
        head.scale_query_and_key(row);
        for (int column = 0; column < size; column += lanes)
          store(splat(head.betas[row]) * load(head.readings[chunk + row] + column),
                head.corrections[row] + column);
      }
      through_bridge();
      head.decay_state();
      synchronise();
      through_solve();
      synchronise();
      for (int row = worker(); row < chunk; row += workers()) through_query_and_key(row);
      synchronise();
      // Each worker gets the columns that it reads of the next chunk, which therefore needs no barrier.
      for (int item = worker() * lanes; item < 4 * size; item += workers() * lanes)
        item / size == head.decay_part ? through_decay(item % size)
                                       : through_convolution(item / size, item % size);
    }
  }

  KdaHead<Real> head;
  const int size = head.size;
  const Rows<float> d_readings = head.take(2 * chunk, size);
  const Rows<float> d_corrections = head.take(chunk, size);
  const Rows<float> d_readers = head.take(2 * chunk, size);
  const Rows<float> d_writers = head.take(chunk, size);
  const Rows<float> d_overlaps = head.take(2 * chunk, chunk);
  const Rows<float> d_overhang = head.take(3 * overhang, size);  ///< the later chunk's first rows
  float* const d_bridge = head.take(1, size).first;  ///< of the log of the bridge to the later chunk
};

/// Head `index` of all windows' heads, by the whole team.
template <class Real>
CANDLE_KERNEL void run_head(const KdaArrays<Real>& arrays, int index, float* workspace) {
  if (arrays.d_output == nullptr)
    KdaHead<Real>(arrays, index, workspace).forward();
  else
    KdaGradient<Real>(arrays, index, workspace).backward();
}
