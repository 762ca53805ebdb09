// The backward pass of kda_forward.hpp, which says how both are included. It goes through the chunks from the
// last, and recomputes each from the state that the forward pass saved. A name with d_ is a gradient.

template <class Real>
struct KdaGradient {
  static constexpr int chunk = kda_chunk;
  static constexpr int overhang = convolution_width - 1;

  CANDLE_KERNEL KdaGradient(const KdaArrays<Real>& all, int number, float* workspace)
      : head(all, number, workspace) {}

  /// Takes the state's gradient from the later chunk's middle to this one's.
  CANDLE_KERNEL void cross_bridge(int number) const {
    for (int row = worker(); row < size; row += workers()) {
      float* const d_state = head.state + row * size;
      d_bridge[row] = number + 1 < head.arrays.chunks()
                          ? dot(d_state, head.saved_state(number + 1) + row * size, size)
                          : 0;
      const Lanes factor = splat(head.bridge[row]);
      for (int at = 0; at < size; at += lanes) {
        store(load(d_state + at) * factor, d_state + at);
        if (number > 0) prefetch(head.saved_state(number - 1) + row * size + at);
      }
    }
  }

  CANDLE_KERNEL void through_gate_and_norm() const {
    for (int row = worker(); row < chunk; row += workers()) {
      const float* const output = head.readings + row * size;
      float* const d_output = d_readings + row * size;
      const float scale = head.inverse_rms(output);
      for (int column = 0; column < size; column += lanes) {
        const Lanes gate = sigmoid(head.read(head.arrays.gate, row, column));
        const Lanes d_normed = head.read(head.arrays.d_output, row, column) * gate;
        head.write(d_normed * load(output + column) * splat(scale) * (splat(1) - gate), head.arrays.d_gate,
                   row, column);
        store(d_normed, d_output + column);
      }
      through_norm(output, d_output, d_output, scale, scale * scale / static_cast<float>(size));
    }
  }

  /// For y = `scale` x, where `share` is -(d scale / dx) / (scale x).
  CANDLE_KERNEL void through_norm(const float* x, const float* d_y, float* d_x, float scale,
                                  float share) const {
    const Lanes along = splat(share * dot(x, d_y, size));
    for (int at = 0; at < size; at += lanes)
      store(splat(scale) * (load(d_y + at) - along * load(x + at)), d_x + at);
  }

  /// The transposed triangular system. The keys' readings have the gradient of v, negated.
  CANDLE_KERNEL void substitute_back() const {
    for (int column = worker() * lanes; column < size; column += workers() * lanes)
      for (int row = chunk - 1; row >= 0; --row) {
        const int at = row * size + column;
        Lanes sum = load(d_corrections + at);
        for (int after = chunk + row + 1; after < 2 * chunk; ++after)
          sum = sum + splat(head.overlaps[after * chunk + row]) * load(d_readings + after * size + column);
        const Lanes d_value = splat(head.beta(row)) * sum;
        store(sum, d_corrections + at);
        store(splat(0) - d_value, d_readings + chunk * size + at);
        store(d_value, head.activated + 2 * chunk * size + at);
      }
  }

  CANDLE_KERNEL void through_solve(const float* first_state) const {
    multiply<false, false>(head.writers, head.state, d_corrections, chunk, size, size, false);
    multiply<false, true>(head.corrections, head.state, d_writers, chunk, size, size, false);
    synchronise();
    multiply<true, false>(head.overlaps, d_readings, d_corrections, chunk, size, chunk, true);
    synchronise();
    substitute_back();
    synchronise();
    multiply<false, true>(d_readings, head.corrections, d_overlaps, 2 * chunk, chunk, size, false);
    multiply<false, true>(d_readings, first_state, d_readers, 2 * chunk, size, size, false);
    multiply<true, false>(head.readers, d_readings, head.state, size, size, 2 * chunk, true);
    for (int row = worker(); row < chunk; row += workers()) {
      const float d_beta = dot(d_corrections + row * size, head.readings + (chunk + row) * size, size);
      if (head.exists(row)) head.arrays.d_beta[head.place(row)] = d_beta;
    }
    synchronise();
    head.keep_causal(d_overlaps);
    synchronise();
    multiply<false, false>(d_overlaps, head.writers, d_readers, 2 * chunk, size, chunk, true);
    multiply<true, false>(d_overlaps, head.readers, d_writers, chunk, size, 2 * chunk, true);
  }

  /// Leaves the gradients of the unit queries and keys in `d_readers`.
  CANDLE_KERNEL void through_decay() const {
    const Lanes query_scale = splat(head.query_scale());
    for (int column = worker() * lanes; column < size; column += workers() * lanes) {
      Lanes d_log_decay = load(d_bridge + column);
      for (int row = chunk - 1; row >= 0; --row) {
        const int at = row * size + column;
        const int key = chunk * size + at;
        const Lanes d_query = load(d_readers + at);
        const Lanes d_key = load(d_readers + key);
        const Lanes d_writer = load(d_writers + at);
        d_log_decay = d_log_decay + (d_query * load(head.readers + at) + d_key * load(head.readers + key) -
                                     d_writer * load(head.writers + at));
        const Lanes step = load(head.log_decay + at);
        head.write(d_log_decay * step * (splat(1) - step * splat(1 / strongest_log_decay)),
                   head.arrays.d_decay, row, column);
        const Lanes factor = load(head.falling + at);
        store(d_query * factor * query_scale, d_readers + at);
        store(d_key * factor + d_writer / factor, d_readers + key);
      }
    }
  }

  /// `activated` holds its own gradient by now.
  CANDLE_KERNEL void through_convolution(int part, int column) const {
    float* const d_convolved = head.activated + part * chunk * size + column;
    float* const all_d_taps = head.arrays.d_taps + column +
                              static_cast<std::size_t>(head.index / head.arrays.heads) * convolution_width *
                                  3 * head.arrays.heads * size;
    Convolution filter = head.convolution(part, column);
    Lanes d_taps[convolution_width];
    for (int tap = 0; tap < convolution_width; ++tap)
      d_taps[tap] = load(all_d_taps + head.tap_place(tap, part));
    for (int row = 0; row < chunk; ++row) {
      const Lanes convolved = filter.advance(head.read(head.arrays.projected, row, column, part, 3));
      const Lanes gate = sigmoid(convolved);
      const Lanes gradient =
          load(d_convolved + row * size) * gate * (splat(1) + convolved * (splat(1) - gate));
      store(gradient, d_convolved + row * size);
      for (int tap = 0; tap < convolution_width; ++tap)
        d_taps[tap] = d_taps[tap] + gradient * filter.inputs[tap];
    }
    for (int tap = 0; tap < convolution_width; ++tap)
      store(d_taps[tap], all_d_taps + head.tap_place(tap, part));

    // The transpose of a convolution is the same one, run backward in time.
    float* const later = d_overhang + part * overhang * size + column;
    for (int tap = 0; tap < overhang; ++tap) filter.inputs[tap + 1] = load(later + tap * size);
    for (int row = chunk - 1; row >= 0; --row)
      head.write(filter.advance(load(d_convolved + row * size)), head.arrays.d_projected, row, column, part,
                 3);
    for (int tap = 0; tap < overhang; ++tap) store(filter.inputs[tap + 1], later + tap * size);
  }

  CANDLE_KERNEL void backward() {
    head.clear(head.state, size);
    head.clear(head.far_half, 1);
    head.clear(d_overhang, 3 * overhang);
    for (int number = head.arrays.chunks() - 1; number >= 0; --number) {
      synchronise();
      head.read_chunk(number, false);
      head.scale_queries_and_keys();
      cross_bridge(number);
      synchronise();
      head.solve(head.saved_state(number));
      synchronise();
      through_gate_and_norm();
      through_solve(head.saved_state(number));
      synchronise();
      through_decay();
      synchronise();
      for (int row = worker(); row < 2 * chunk; row += workers()) {
        float* const values = head.activated + row * size;
        const float scale = head.inverse_lengths[row];
        through_norm(values, d_readers + row * size, values, scale, scale * scale);
      }
      synchronise();
      for (int item = worker() * lanes; item < 3 * size; item += workers() * lanes)
        through_convolution(item / size, item % size);
    }
  }

  KdaHead<Real> head;
  const int size = head.size;
  float* const d_readings = head.take(2 * chunk, size);
  float* const d_corrections = head.take(chunk, size);
  float* const d_readers = head.take(2 * chunk, size);
  float* const d_writers = head.take(chunk, size);
  float* const d_overlaps = head.take(2 * chunk, chunk);
  float* const d_bridge = head.take(1, size);               ///< of the log of the bridge to the later chunk
  float* const d_overhang = head.take(3 * overhang, size);  ///< the later chunk's first rows of d_convolved
};

/// Head `index` of all windows' heads, by the whole team.
template <class Real>
CANDLE_KERNEL void run_head(const KdaArrays<Real>& arrays, int index, float* workspace) {
  if (arrays.d_output == nullptr)
    KdaHead<Real>(arrays, index, workspace).forward();
  else
    KdaGradient<Real>(arrays, index, workspace).backward();
}
