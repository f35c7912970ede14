/* What this CPU can do without OpenCL, on every core that the process may use: the bandwidth of a plain loop, and the
 * peak of multiply-adds. Kernels are judged against these. */
#include "base/macros.h"
#include "base/os/clock.h"

#include <immintrin.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { ELEMENTS = 1 << 24 }; /* as in kernels/yardstick/triad.cl */
enum { CHAINS = 12, STEPS = 1 << 21, ROUNDS = 12, LINE = 16 };

static float *a, *b, *out;

/* A loop does the elements from `first` to `end`, or ignores them. It returns how many bytes or operations it did. */
typedef double loop(size_t first, size_t end);

#define TRIAD(name, features, vector, store)                                                   \
    __attribute__((target(features))) static double name(size_t first, size_t end) {           \
        const float *left = a, *right = b;                                                     \
        float *result = out;                                                                   \
        for (size_t i = first; i < end; i += sizeof(vector) / sizeof(float))                   \
            store(result + i, *(const vector *)(left + i) + 3 * *(const vector *)(right + i)); \
        _mm_sfence();                                                                          \
        return 3.0 * sizeof(float) * (end - first);                                            \
    }

/* Unrolled, so that the chains stay in registers. */
#define EACH_CHAIN _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++)

#define PEAK(name, features, vector)                                                 \
    __attribute__((target(features))) static double name(size_t first, size_t end) { \
        (void)end;                                                                   \
        vector chains[CHAINS], factor = 0.5f + (vector){0};                          \
        EACH_CHAIN {                                                                 \
            chains[i] = factor * (float)(first + i);                                 \
        }                                                                            \
        for (int step = 0; step < STEPS; step++) {                                   \
            EACH_CHAIN {                                                             \
                chains[i] = chains[i] * factor + factor;                             \
                __asm__ volatile("" : "+x"(chains[i]));                              \
            }                                                                        \
        }                                                                            \
        return 2.0 * CHAINS * STEPS * sizeof(vector) / sizeof factor[0];             \
    }

#define LOOPS(isa, features, vector, prefix)                     \
    TRIAD(isa##_triad, features, vector, prefix##_store_ps)      \
    TRIAD(isa##_streaming, features, vector, prefix##_stream_ps) \
    PEAK(isa##_float, features, vector)                          \
    PEAK(isa##_double, features, vector##d)                      \
    static loop *const isa##_loops[] = {isa##_triad, isa##_streaming, isa##_float, isa##_double};

LOOPS(sse2, "sse2", __m128, _mm)
LOOPS(avx2, "avx2,fma", __m256, _mm256)
LOOPS(avx512, "avx512f", __m512, _mm512)

static const char *const labels[] = {"triad GB/s", "streaming triad GB/s", "float GFLOP/s", "double GFLOP/s"};

typedef struct {
    pthread_t thread;
    pthread_barrier_t *barrier;
    loop *work;
    size_t first, end;
    double done, starts[ROUNDS], ends[ROUNDS];
} worker;

static void *run_worker(void *argument) {
    worker *self = argument;
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(self->barrier);
        self->starts[round] = lw_seconds();
        self->done = self->work(self->first, self->end);
        self->ends[round] = lw_seconds();
    }
    return NULL;
}

static double rate_in_round(const worker *workers, int count, int round) {
    double done = 0, start = INFINITY, end = 0;
    for (int i = 0; i < count; i++) {
        done += workers[i].done;
        start = fmin(start, workers[i].starts[round]);
        end = fmax(end, workers[i].ends[round]);
    }
    return done / (end - start);
}

static double best_rate(loop *work, int count) {
    static worker workers[CPU_SETSIZE];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, count);
    size_t share = LW_ROUND_UP(LW_DIVIDE_UP(ELEMENTS, count), LINE);
    for (int i = 0; i < count; i++) {
        workers[i] =
            (worker){.barrier = &barrier, .work = work, .first = i * share, .end = LW_MIN((i + 1) * share, ELEMENTS)};
        if (pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]) != 0) {
            fputs("cannot start a thread\n", stderr);
            exit(EXIT_FAILURE);
        }
    }
    for (int i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_barrier_destroy(&barrier);
    double best = 0;
    for (int round = 0; round < ROUNDS; round++)
        best = fmax(best, rate_in_round(workers, count, round));
    return best;
}

/* Run by the workers, so that each page lies near the core that will use it. */
static double fill(size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        a[i] = b[i] = out[i] = 1;
    return 0;
}

static void print_row(const char *isa, loop *const *loops, int threads) {
    printf("%-12s", isa);
    for (size_t i = 0; i < LW_COUNT(labels); i++)
        printf("%22.1f", best_rate(loops[i], threads) / 1e9);
    putchar('\n');
}

int main(void) {
    cpu_set_t cores;
    int threads = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    /* Huge pages spare the loops their TLB misses, and the offsets keep the arrays out of each other's cache sets. */
    enum { HUGE_PAGE = 2 << 20, STRIDE = ELEMENTS + 21 * LINE };
    size_t bytes = LW_ROUND_UP(3 * STRIDE * sizeof(float), HUGE_PAGE);
    a = aligned_alloc(HUGE_PAGE, bytes);
    if (!a)
        return EXIT_FAILURE;
    madvise(a, bytes, MADV_HUGEPAGE);
    b = a + STRIDE;
    out = b + STRIDE;
    best_rate(fill, threads);

    printf("%4d threads", threads);
    for (size_t i = 0; i < LW_COUNT(labels); i++)
        printf("%22s", labels[i]);
    putchar('\n');
    print_row("SSE2", sse2_loops, threads);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        print_row("AVX2", avx2_loops, threads);
    if (__builtin_cpu_supports("avx512f"))
        print_row("AVX-512", avx512_loops, threads);
    free(a);
    return EXIT_SUCCESS;
}
