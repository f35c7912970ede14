"""The parts of bench/first-runs."""
