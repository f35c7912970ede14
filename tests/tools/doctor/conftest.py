"""Being here puts this folder, with its helpers, on the path of both suites."""
