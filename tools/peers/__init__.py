"""Other programs' answers to our problems: oracles for the tests and rivals for the benchmarks."""
