/* Vectors whose lanes hold different pairs, for one instruction set and one type of number.
 *
 * CK_BYTES is the size of a vector, and CK_NUMBER is one of
 *   CK_FLOAT32, CK_FLOAT64  a `num` is a plain vector, and a tile shares one exponent a lane;
 *   CK_WIDE                 a `num` carries its own exponent, and cannot leave its range.
 * Exponents are whole numbers held in vectors of reals, so scaling by them is exact. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define CK_INLINE static inline __attribute__((always_inline))
#define CK_FLOAT32 1
#define CK_FLOAT64 2
#define CK_WIDE 3
#define IS_WIDE (CK_NUMBER == CK_WIDE)

#if CK_NUMBER == CK_FLOAT32
typedef float real;
typedef int32_t whole;
typedef uint32_t word;
#define LANES (CK_BYTES / 4)
#define FRACTION_BITS 23
#define BIAS 127
#define NO_EXPONENT -1e30f
#define CK_SUFFIX(name) name##_ps
#else
typedef double real;
typedef int64_t whole;
typedef uint64_t word;
#define LANES (CK_BYTES / 8)
#define FRACTION_BITS 52
#define BIAS 1023
#define NO_EXPONENT -1e300
#define CK_SUFFIX(name) name##_pd
#endif

#if CK_BYTES == 64 || defined(__aarch64__)
#define REGISTERS 32
#else
#define REGISTERS 16
#endif

typedef real vec __attribute__((vector_size(CK_BYTES)));
typedef whole ivec __attribute__((vector_size(CK_BYTES)));
typedef word uvec __attribute__((vector_size(CK_BYTES)));

/* From this number up to its double, the last place of a real is worth 1. */
#define CK_MAGIC ((real)((word)1 << FRACTION_BITS))

/* ---- Plain vectors ---- */

CK_INLINE vec splat(real a) { return a - (vec){0}; }

#if CK_BYTES == 64
#define CK_X86(name) CK_SUFFIX(_mm512_##name)
#elif CK_BYTES == 32
#define CK_X86(name) CK_SUFFIX(_mm256_##name)
#elif defined(__x86_64__)
#define CK_X86(name) CK_SUFFIX(_mm_##name)
#endif

/* Comparisons give a mask, which is false for NaN. They are intrinsics on x86, where GCC 12 crashes
 * on some of its own comparisons of vectors. */
#if CK_BYTES == 64
#define CK_COMPARE(a, b, predicate) CK_JOIN(CK_X86(cmp), _mask)(a, b, predicate)
#define CK_JOIN(first, second) CK_PASTE(first, second)
#define CK_PASTE(first, second) first##second
#define CK_LESS(a, b) CK_COMPARE(a, b, _CMP_LT_OQ)
#define CK_EQUAL(a, b) CK_COMPARE(a, b, _CMP_EQ_OQ)
#define CK_CHOOSE(mask, a, b) CK_X86(mask_blend)(mask, b, a)
#define CK_ANY(mask) (mask)
#elif CK_BYTES == 32
#define CK_LESS(a, b) CK_X86(cmp)(a, b, _CMP_LT_OQ)
#define CK_EQUAL(a, b) CK_X86(cmp)(a, b, _CMP_EQ_OQ)
#define CK_CHOOSE(mask, a, b) CK_X86(blendv)(b, a, mask)
#define CK_ANY(mask) CK_X86(movemask)(mask)
#elif defined(__x86_64__)
#define CK_LESS(a, b) CK_X86(cmplt)(a, b)
#define CK_EQUAL(a, b) CK_X86(cmpeq)(a, b)
#define CK_CHOOSE(mask, a, b) CK_X86(or)(CK_X86(and)(mask, a), CK_X86(andnot)(mask, b))
#define CK_ANY(mask) CK_X86(movemask)(mask)
#else
#define CK_LESS(a, b) ((ivec)((a) < (b)))
#define CK_EQUAL(a, b) ((ivec)((a) == (b)))
#define CK_CHOOSE(mask, a, b) (vec)(((mask) & (ivec)(a)) | (~(mask) & (ivec)(b)))
#define CK_ANY(mask) ((mask)[0] | (mask)[1] | (mask)[LANES - 2] | (mask)[LANES - 1])
#endif

/* `a` in the lanes where the comparison holds, and `b` in the others. */
CK_INLINE vec if_less(vec left, vec right, vec a, vec b) {
    return CK_CHOOSE(CK_LESS(left, right), a, b);
}
CK_INLINE vec if_equal(vec left, vec right, vec a, vec b) {
    return CK_CHOOSE(CK_EQUAL(left, right), a, b);
}
CK_INLINE int any_less(vec a, vec b) { return CK_ANY(CK_LESS(a, b)) != 0; }

/* Both give `b` where either argument is NaN. */
#ifdef CK_X86
CK_INLINE vec vmin(vec a, vec b) { return CK_X86(min)(a, b); }
CK_INLINE vec vmax(vec a, vec b) { return CK_X86(max)(a, b); }
#else
CK_INLINE vec vmin(vec a, vec b) { return if_less(a, b, a, b); }
CK_INLINE vec vmax(vec a, vec b) { return if_less(b, a, a, b); }
#endif

/* floor(log2 a) for a >= 0. It is -BIAS for 0, and above BIAS for infinity and NaN. */
CK_INLINE vec exponent_of(vec a) {
    return (vec)(((uvec)a >> FRACTION_BITS) | (uvec)splat(CK_MAGIC)) - (CK_MAGIC + BIAS);
}

/* 2^k for whole k <= BIAS + 1. It is 0 from -BIAS down, and infinite at BIAS + 1. */
CK_INLINE vec two_to(vec k) {
    return (vec)((uvec)(vmax(k, splat(-BIAS)) + (CK_MAGIC + BIAS)) << FRACTION_BITS);
}

/* A power of two that may span the whole range of `real`, from its least value to its largest.
 * `lowered` is the cheaper case of an exponent that is not positive. */
#if CK_BYTES == 64
typedef vec factor;
CK_INLINE factor factor_of(vec k) { return k; }
CK_INLINE vec vscaled(vec a, factor f) { return CK_X86(scalef)(a, f); }
CK_INLINE vec lowered(vec a, vec k) { return vscaled(a, k); }
#else
typedef struct { vec first, second; } factor;
CK_INLINE factor factor_of(vec k) {
    vec part = vmin(vmax(k, splat(1 - BIAS)), splat(BIAS));
    return (factor){two_to(part), two_to(vmin(k - part, splat(BIAS + 1)))};
}
CK_INLINE vec vscaled(vec a, factor f) { return a * f.first * f.second; }
CK_INLINE vec lowered(vec a, vec k) { return a * two_to(k); }
#endif

/* ---- Wide numbers: m·2^e ----
 * Zero has an exponent near NO_EXPONENT. Sums and products do not normalise: a mantissa moves by a
 * few bits a step, and is brought back at each tile's edge, long before that could matter. */

typedef struct { vec m, e; } wide;

CK_INLINE wide wide_of(vec m, vec e) {
    vec k = exponent_of(m), none = splat(NO_EXPONENT);
    return (wide){vscaled(m, factor_of(-k)), if_equal(m, splat(0), none, vmax(e + k, none))};
}

CK_INLINE wide wide_plus(wide a, wide b) {
    vec e = vmax(a.e, b.e);
    return (wide){lowered(a.m, a.e - e) + lowered(b.m, b.e - e), e};
}

/* Store the logarithm of each lane. It is NaN where the mantissa is not finite. */
CK_INLINE void store_logs(wide a, double *logs) {
    a = wide_of(a.m, a.e);
    /* log m = ½·log 2 + 2·artanh z, where |z| < 0.172 for m in [1, 2). */
    vec z = (a.m - (real)M_SQRT2) / (a.m + (real)M_SQRT2), series = splat(0);
    for (int odd = FRACTION_BITS > 23 ? 19 : 9; odd > 0; odd -= 2)
        series = series * (z * z) + (real)2 / odd;
    vec rest = if_less(a.e, splat(NO_EXPONENT / 1e6f), 0 * series - INFINITY, series * z);
    for (int lane = 0; lane < LANES; lane++) logs[lane] = (a.e[lane] + 0.5) * M_LN2 + rest[lane];
}

/* ---- The numbers that recurrences are written in ---- */

#if IS_WIDE
typedef wide num;
CK_INLINE num plus(num a, num b) { return wide_plus(a, b); }
CK_INLINE num times(num a, num b) { return (num){a.m * b.m, a.e + b.e}; }
CK_INLINE num scaled(num a, factor f) {
    vec k = exponent_of(a.m);
    return (num){lowered(a.m, -k), vmax(a.e + k, splat(NO_EXPONENT))};
}
CK_INLINE num num_of(vec m, vec e) { return (num){m, e}; }
CK_INLINE wide widened(num a, vec exponent) { return a; }
CK_INLINE vec mantissa(num a) { return a.m; }
CK_INLINE vec plain(num a) { return vscaled(a.m, factor_of(a.e)); }
CK_INLINE num one(void) { return (num){splat(1), splat(0)}; }
CK_INLINE num zero(void) { return (num){splat(1), splat(NO_EXPONENT)}; }
CK_INLINE num num_if_equal(vec left, vec right, num a, num b) {
    return (num){if_equal(left, right, a.m, b.m), if_equal(left, right, a.e, b.e)};
}
#else
typedef vec num;
CK_INLINE num plus(num a, num b) { return a + b; }
CK_INLINE num times(num a, num b) { return a * b; }
CK_INLINE num scaled(num a, factor f) { return vscaled(a, f); }
CK_INLINE num num_of(vec m, vec e) { return lowered(m, e); }
CK_INLINE wide widened(num a, vec exponent) { return wide_of(a, exponent); }
CK_INLINE vec mantissa(num a) { return a; }
CK_INLINE vec plain(num a) { return a; }
CK_INLINE num one(void) { return splat(1); }
CK_INLINE num zero(void) { return splat(0); }
CK_INLINE num num_if_equal(vec left, vec right, num a, num b) { return if_equal(left, right, a, b); }
#endif

/* Hide how `a` was computed, so that the compiler neither repeats that work nor moves it. */
CK_INLINE num pinned(num a) {
#if defined(__x86_64__) && !IS_WIDE
    __asm__("" : "+v"(a));
#endif
    return a;
}

#define PLANES (IS_WIDE ? 2 : 1) /* Vectors to a num. */

CK_INLINE num from_log(double log_value) {
    if (log_value == -INFINITY) return zero();
    double k = IS_WIDE ? floor(log_value / M_LN2) : 0, rest = log_value - k * M_LN2;
    return num_of(splat((real)exp(IS_WIDE ? fmin(fmax(rest, -1), 1) : rest)), splat((real)k));
}

#include "transpose.h"
