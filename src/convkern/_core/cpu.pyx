"""Which of the instruction sets that the lanes are built for this processor has."""

cdef extern from *:
    """
    #if defined(__x86_64__)
    /* These also ask whether the operating system saves the wide registers. */
    #define CK_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    #define CK_AVX512 (CK_AVX2 && __builtin_cpu_supports("avx512f") \
        && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") \
        && __builtin_cpu_supports("avx512bw"))
    #else
    #define CK_AVX2 0
    #define CK_AVX512 0
    #endif
    """
    bint CK_AVX2, CK_AVX512

SUPPORTED = ("avx512",) * CK_AVX512 + ("avx2",) * CK_AVX2 + ("baseline",)
