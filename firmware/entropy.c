/* Chooses a path at run time. */
#include "entropy.h"

int pn_path_available(pn_path path)
{
#if defined(__x86_64__)
    if (path == PN_AVX2) return __builtin_cpu_supports("avx2") != 0;
#elif defined(__aarch64__)
    if (path == PN_NEON) return 1; /* part of the base instruction set */
#endif
    return path == PN_PORTABLE;
}

void pn_weighted_entropy(pn_path path, const pn_entropy_job *job)
{
    switch (path) {
#if defined(__x86_64__)
    case PN_AVX2: pn_entropy_avx2(job); break;
#elif defined(__aarch64__)
    case PN_NEON: pn_entropy_neon(job); break;
#endif
    default: pn_entropy_portable(job);
    }
}
