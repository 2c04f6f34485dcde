// A node has no threads, and OpenMP's library gives up if it cannot start those that a program asks
// for. The drivers link this with it, to run before it reads its settings.
#include <cstdlib>

extern "C" [[gnu::constructor(101)]] void weft_limit_openmp() {
  setenv("OMP_THREAD_LIMIT", "1", 1);
}

// Programs divide their work by this number, and the library's own answer ignores the limit.
extern "C" int __wrap_omp_get_max_threads() { return 1; }
extern "C" int __wrap_omp_get_max_threads_() { return 1; }
