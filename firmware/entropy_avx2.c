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
#define v_mul_short _mm256_madd_epi16
#define v_pack(low, high) _mm256_blend_epi16(low, _mm256_slli_epi32(high, 16), 0xaa)
#define v_dot_short(a, b, c, d) _mm256_madd_epi16(v_pack(a, b), v_pack(c, d))
#define v_and _mm256_and_si256
#define v_shl _mm256_sllv_epi32
#define v_shr _mm256_srai_epi32
#define v_max _mm256_max_epi32
#define v_abs _mm256_abs_epi32
#define v_any_above(a, limit) (_mm256_movemask_epi8(_mm256_cmpgt_epi32(a, limit)) != 0)
#define v_keep_above(a, limit) v_and(a, _mm256_cmpgt_epi32(v_abs(a), limit))

/* AVX2 cannot count leading zeros: look up each byte's, add its place, and take the least.
 * An empty nibble looks up as 64, so that it loses to any other. A byte with its top bit set looks
 * up as 0 unmasked. The highest byte is always empty, and answers for a value of 0. */
static inline TARGET lanes v_headroom(lanes a)
{
    const lanes of_high = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(64, 3, 2, 2, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0));
    const lanes of_low = _mm256_add_epi8(of_high, _mm256_set1_epi8(4));
    const lanes places = _mm256_broadcastd_epi32(
        _mm_setr_epi8(15, 7, -1, 23 - 64, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0));
    lanes high = _mm256_shuffle_epi8(of_high, v_and(_mm256_srli_epi32(a, 4), _mm256_set1_epi8(15)));
    lanes bytes = _mm256_add_epi8(_mm256_min_epu8(high, _mm256_shuffle_epi8(of_low, a)), places);
    bytes = _mm256_min_epu8(bytes, _mm256_srli_epi32(bytes, 16));
    return _mm256_min_epu8(bytes, _mm256_srli_epi32(bytes, 8));
}

#include "entropy_lanes.h"
#endif
