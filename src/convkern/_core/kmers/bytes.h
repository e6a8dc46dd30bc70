/* A vector of CK_BYTES bytes, as the build defines. Cython does arithmetic on it as on a char. */

typedef unsigned char ck_bytes __attribute__((vector_size(CK_BYTES), may_alias));

#define ck_every(value) ((ck_bytes){0} + (unsigned char)(value))

/* These add 1 to `count`, or take 1 from it, in the lanes where a equals b. */
#if defined(__AVX512BW__)
/* Compilers would turn the mask of a comparison into a vector first, which costs an instruction. */
#include <immintrin.h>
#define CK_WHERE_EQUAL(operation, count, a, b) ((ck_bytes)operation((__m512i)(count), \
    _mm512_cmpeq_epi8_mask((__m512i)(a), (__m512i)(b)), (__m512i)(count), _mm512_set1_epi8(1)))
#define ck_up(count, a, b) CK_WHERE_EQUAL(_mm512_mask_add_epi8, count, a, b)
#define ck_down(count, a, b) CK_WHERE_EQUAL(_mm512_mask_sub_epi8, count, a, b)
#else
#define ck_up(count, a, b) ((count) - (ck_bytes)((a) == (b)))
#define ck_down(count, a, b) ((count) + (ck_bytes)((a) == (b)))
#endif
