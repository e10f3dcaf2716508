/* Eight pixels at a time on x86-64. Only these functions are compiled for AVX2. */
#include "entropy.h"

#if defined(__x86_64__)
#include <immintrin.h>

typedef __m256i lanes;
#define LANES 8
#define TARGET __attribute__((target("avx2")))
#define ENTRY pn_entropy_avx2

#define v_set _mm256_set1_epi32
#define v_load(address) _mm256_loadu_si256((const __m256i *)(address))
#define v_store(address, a) _mm256_storeu_si256((__m256i *)(address), a)
#define v_add _mm256_add_epi32
#define v_sub _mm256_sub_epi32
#define v_mul _mm256_mullo_epi32
#define v_and _mm256_and_si256
#define v_shl _mm256_sllv_epi32
#define v_shr _mm256_srai_epi32
#define v_max _mm256_max_epi32
#define v_abs _mm256_abs_epi32
#define v_any_above(a, limit) (_mm256_movemask_epi8(_mm256_cmpgt_epi32(a, limit)) != 0)
#define v_keep_above(a, limit) v_and(a, _mm256_cmpgt_epi32(v_abs(a), limit))

/* AVX2 cannot count leading zeros: look each nibble up, then take the highest byte in use.
 * An empty byte looks up as -64, so that it loses to any other. Values are below 2^24. */
static inline TARGET lanes v_bit_length(lanes a)
{
    const lanes lengths = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(-64, 1, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 4, 4, 4, 4));
    const lanes nibble = _mm256_set1_epi8(15);
    lanes low = _mm256_shuffle_epi8(lengths, v_and(a, nibble));
    lanes high = _mm256_shuffle_epi8(lengths, v_and(_mm256_srli_epi32(a, 4), nibble));
    lanes bytes = _mm256_max_epi8(_mm256_add_epi8(low, v_set(0x100800)),
                                  _mm256_add_epi8(high, v_set(0x140c04)));
    bytes = _mm256_max_epi8(_mm256_max_epi8(bytes, _mm256_srli_epi32(bytes, 8)),
                            _mm256_srli_epi32(bytes, 16));
    return v_and(_mm256_max_epi8(bytes, _mm256_setzero_si256()), v_set(0xff));
}

#include "entropy_lanes.h"
#endif
