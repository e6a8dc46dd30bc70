/* Watching a stretch of arithmetic for results that left the range of their type.
 *
 * The flags are sticky, belong to the thread, and do not say which lane raised them. `unwatch`
 * puts back the thread's own flags and modes. Between the two calls, operands must come from memory
 * and results must go to memory: that is what keeps the compiler from moving them outside. */
#pragma once

/* Naming an address here makes what it points to count as memory, even if it is a local variable. */
#define CK_BARRIER(address) __asm__ volatile("" : : "r"(address) : "memory")

#if defined(__x86_64__)
#include <xmmintrin.h>

typedef unsigned int watch_t;

/* Subnormal results are flushed to 0, since they would be slow. That counts as underflow. */
static inline void watch(watch_t *saved, const void *results) {
    *saved = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON);
    CK_BARRIER(results);
}

static inline int unwatch(const watch_t *saved) {
    CK_BARRIER(saved);
    unsigned int flags = _mm_getcsr();
    _mm_setcsr(*saved);
    return (flags & (_MM_EXCEPT_UNDERFLOW | _MM_EXCEPT_OVERFLOW)) != 0;
}
#else
#include <fenv.h>

typedef fenv_t watch_t;

static inline void watch(watch_t *saved, const void *results) {
    feholdexcept(saved);
    CK_BARRIER(results);
}

static inline int unwatch(const watch_t *saved) {
    CK_BARRIER(saved);
    int flags = fetestexcept(FE_UNDERFLOW | FE_OVERFLOW);
    fesetenv(saved);
    return flags != 0;
}
#endif
