"""The programs that bench/first-runs and bench/own-code measure, and the parts of both scripts."""
