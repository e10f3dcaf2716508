/* The instruction sets that the kernels are built for. Every path gives the same bits. */
#ifndef PENUMBRA_PATH_H
#define PENUMBRA_PATH_H

typedef enum { PN_PORTABLE, PN_AVX2, PN_NEON, PN_PATH_COUNT } pn_path;

/* Whether this build and this processor can run the path. Kernels take only such a path. */
static inline int pn_path_available(pn_path path)
{
#if defined(__x86_64__)
    if (path == PN_AVX2) return __builtin_cpu_supports("avx2") != 0;
#elif defined(__aarch64__)
    if (path == PN_NEON) return 1; /* part of the base instruction set */
#endif
    return path == PN_PORTABLE;
}

#define PN_INLINE static inline __attribute__((always_inline))

/* Defines pn_NAME(path, job) from NAME(job), a PN_INLINE function of plain loops that the
 * compiler vectorises. On 64-bit ARM it does so with NEON on either path. */
#if defined(__x86_64__)
#define PN_ON_EVERY_PATH(name)                                                                     \
    static __attribute__((target("avx2"))) void name##_avx2(pn_##name##_job *job) { name(job); }   \
    void pn_##name(pn_path path, pn_##name##_job *job)                                             \
    {                                                                                              \
        if (path == PN_AVX2) name##_avx2(job);                                                     \
        else name(job);                                                                            \
    }
#else
#define PN_ON_EVERY_PATH(name)                                                                     \
    void pn_##name(pn_path path, pn_##name##_job *job)                                             \
    {                                                                                              \
        (void)path;                                                                                \
        name(job);                                                                                 \
    }
#endif

#endif
