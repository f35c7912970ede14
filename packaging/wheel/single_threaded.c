/* C++ code skips its atomics where this is set. It has a file to itself, so that only the C++ programs get it, and is
 * visible for the translator's library. */
__attribute__((visibility("default"))) char __libc_single_threaded; /* NOLINT(bugprone-reserved-identifier) */
