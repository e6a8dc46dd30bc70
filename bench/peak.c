/* Print how many float64 multiply-adds a second one core does when it does nothing else. */
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
#define BYTES 64
#elif defined(__AVX__)
#define BYTES 32
#else
#define BYTES 16
#endif
#define CHAINS 12 /* Enough independent sums to hide the latency of each. */
#define STEPS 2000000

typedef double vec __attribute__((vector_size(BYTES)));
volatile double half = 0.5, sink;

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

int main(void) {
    double best = 0;
    for (int round = 0; round < 100; round++) {
        vec sums[CHAINS], factor = half - (vec){0};
        for (int c = 0; c < CHAINS; c++) sums[c] = factor * (double)c;
        double start = now();
        for (long step = 0; step < STEPS; step++)
            for (int c = 0; c < CHAINS; c++) sums[c] = sums[c] * factor + factor;
        for (int c = 1; c < CHAINS; c++) sums[0] += sums[c];
        for (int lane = 0; lane < BYTES / 8; lane++) sink += sums[0][lane];
        double rate = (double)STEPS * CHAINS * (BYTES / 8) / (now() - start);
        best = rate > best ? rate : best;
    }
    printf("%g\n", best);
    return 0;
}
