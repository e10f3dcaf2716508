/* One pixel at a time, for any processor. */
#include <stdint.h>

typedef int32_t lanes;
#define LANES 1
#define TARGET
#define ENTRY pn_entropy_portable

#define v_set(value) (value)
#define v_load(address) (*(address))
#define v_store(address, a) (*(address) = (a))
#define v_add(a, b) ((a) + (b))
#define v_sub(a, b) ((a) - (b))
#define v_mul(a, b) ((a) * (b))
#define v_mul_short v_mul
#define v_dot_short(a, b, c, d) ((a) * (c) + (b) * (d))
#define v_and(a, b) ((a) & (b))
#define v_shl(a, counts) ((a) << (counts))
#define v_shr(a, count) ((a) >> (count)) /* GCC and Clang keep the sign, as the vector units do */
#define v_headroom(a) (__builtin_clz(2 * (uint32_t)(a) + 1) - (31 - POWER_BITS))
#define v_any_above(a, limit) ((a) > (limit))

static inline lanes v_max(lanes a, lanes b) { return a > b ? a : b; }
static inline lanes v_abs(lanes a) { return v_max(a, -a); }
static inline lanes v_keep_above(lanes a, lanes limit) { return v_abs(a) > limit ? a : 0; }

#include "entropy_lanes.h"
