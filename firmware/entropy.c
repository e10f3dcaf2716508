/* Chooses a path at run time. */
#include "entropy.h"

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
