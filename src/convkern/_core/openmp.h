/* The little that the driver needs from OpenMP and atomics, whether or not OpenMP is there. */
#pragma once

#include <sched.h>

#ifdef _OPENMP
#include <omp.h>
#define CK_OPENMP 1
#else
#define CK_OPENMP 0
#endif

/* Idle threads do not exist in a forked child, which would wait for them for ever. libgomp can
 * release them before the fork, and both processes then start new ones. LLVM's runtime, which
 * defines KMP_VERSION_MAJOR, only puts them to sleep, and importing scikit-learn turns off its own
 * handling of forks (KMP_INIT_AT_FORK). Its child therefore keeps to one thread. */
#if CK_OPENMP && !defined(KMP_VERSION_MAJOR)
#define CK_THREADS_AFTER_FORK 1
#define ck_release_threads() omp_pause_resource_all(omp_pause_soft)
#else
#define CK_THREADS_AFTER_FORK 0
#define ck_release_threads() ((void)0)
#endif

#define ck_fetch_add(counter, amount) __atomic_fetch_add(counter, amount, __ATOMIC_ACQ_REL)
#define ck_load(counter) __atomic_load_n(counter, __ATOMIC_ACQUIRE)
