/* The little that the driver needs from OpenMP and atomics, whether or not OpenMP is there. */
#pragma once

#include <sched.h>

#ifdef _OPENMP
#include <omp.h>
#define CK_OPENMP 1
#else
#define CK_OPENMP 0
#endif

/* libgomp's idle threads do not exist in a forked child, which would wait for them for ever.
 * Releasing them before the fork makes both processes start new ones. LLVM's runtime, which
 * defines KMP_VERSION_MAJOR, handles forks itself. */
static inline void ck_release_threads(void) {
#if CK_OPENMP && !defined(KMP_VERSION_MAJOR)
    omp_pause_resource_all(omp_pause_soft);
#endif
}

#define ck_fetch_add(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_ACQ_REL)
#define ck_load(counter) __atomic_load_n(counter, __ATOMIC_ACQUIRE)
