/* A vector of CK_BYTES bytes, as the build defines. Cython does arithmetic on it as on a char. */

typedef unsigned char ck_bytes __attribute__((vector_size(CK_BYTES), may_alias));

#define ck_all(value) ((ck_bytes){0} + (unsigned char)(value))

/* -1 in the lanes where a equals b, and 0 in the others. */
#define ck_equal(a, b) ((ck_bytes)((a) == (b)))
