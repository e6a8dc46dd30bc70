/* Between one array for each lane and one array of vectors. Part of vec.h. */
#pragma once

#define CK_EACH_2(f, s, i) f(s, i), f(s, i + 1)
#define CK_EACH_4(f, s, i) CK_EACH_2(f, s, i), CK_EACH_2(f, s, i + 2)
#define CK_EACH_8(f, s, i) CK_EACH_4(f, s, i), CK_EACH_4(f, s, i + 4)
#if LANES == 2
#define CK_EACH(f, s) CK_EACH_2(f, s, 0)
#elif LANES == 4
#define CK_EACH(f, s) CK_EACH_4(f, s, 0)
#elif LANES == 8
#define CK_EACH(f, s) CK_EACH_8(f, s, 0)
#else
#define CK_EACH(f, s) CK_EACH_8(f, s, 0), CK_EACH_8(f, s, 8)
#endif

#if defined(__clang__)
#define CK_SHUFFLE(a, b, f, s) __builtin_shufflevector(a, b, CK_EACH(f, s))
#else
#define CK_SHUFFLE(a, b, f, s) __builtin_shuffle(a, b, (ivec){CK_EACH(f, s)})
#endif

/* In every square of 2s by 2s elements, swap the two quarters that are off the diagonal. */
#define CK_UPPER(s, i) ((i) & (s) ? LANES + (i) - (s) : (i))
#define CK_LOWER(s, i) ((i) & (s) ? LANES + (i) : (i) + (s))
#define CK_SWAP_QUARTERS(v, s)                                                                    \
    _Pragma("GCC unroll 16") for (int r = 0; r < LANES; r++) if (!(r & (s))) {                    \
        vec upper = v[r], lower = v[r + (s)];                                                     \
        v[r] = CK_SHUFFLE(upper, lower, CK_UPPER, s);                                             \
        v[r + (s)] = CK_SHUFFLE(upper, lower, CK_LOWER, s);                                       \
    }

CK_INLINE void transpose(vec *v) {
#if LANES > 8
    CK_SWAP_QUARTERS(v, 8)
#endif
#if LANES > 4
    CK_SWAP_QUARTERS(v, 4)
#endif
#if LANES > 2
    CK_SWAP_QUARTERS(v, 2)
#endif
    CK_SWAP_QUARTERS(v, 1)
}

/* `count` reals, rounded up to whole vectors. The lanes' arrays must be this long. */
CK_INLINE ptrdiff_t padded(ptrdiff_t count) { return (count + LANES - 1) / LANES * LANES; }

/* out[k][lane] = base[offsets[lane] + k], for k < count. */
CK_INLINE void gather(const real *base, const ptrdiff_t *offsets, ptrdiff_t count, void *out) {
    for (ptrdiff_t k = 0; k < count; k += LANES) {
        vec v[LANES];
        _Pragma("GCC unroll 16") for (int lane = 0; lane < LANES; lane++)
            memcpy(&v[lane], base + offsets[lane] + k, sizeof(vec));
        transpose(v);
        _Pragma("GCC unroll 16") for (int r = 0; r < LANES; r++)
            if (k + r < count) ((vec *)out)[k + r] = v[r];
    }
}

/* base[offsets[lane] + k] = in[k][lane], for k < count and lane < lanes. */
CK_INLINE void scatter(
    real *base, const ptrdiff_t *offsets, ptrdiff_t count, const void *in, int lanes
) {
    for (ptrdiff_t k = 0; k < count; k += LANES) {
        vec v[LANES];
        _Pragma("GCC unroll 16") for (int r = 0; r < LANES; r++)
            v[r] = k + r < count ? ((const vec *)in)[k + r] : splat(0);
        transpose(v);
        _Pragma("GCC unroll 16") for (int lane = 0; lane < LANES; lane++)
            if (lane < lanes) memcpy(base + offsets[lane] + k, &v[lane], sizeof(vec));
    }
}
