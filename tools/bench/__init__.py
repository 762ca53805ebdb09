"""Benchmarks. Each times one of our programs and its peer in the same run, and prints their ratio."""
