/* Four pixels at a time on 64-bit ARM. */
#include "entropy.h"

#if defined(__aarch64__)
#include <arm_neon.h>

typedef int32x4_t lanes;
#define LANES 4
#define TARGET
#define ENTRY pn_entropy_neon

#define v_set vdupq_n_s32
#define v_load vld1q_s32
#define v_store vst1q_s32
#define v_add vaddq_s32
#define v_sub vsubq_s32
#define v_mul vmulq_s32
#define v_mul_short v_mul
#define v_dot_short(a, b, c, d) vmlaq_s32(v_mul(a, c), b, d)
#define v_and vandq_s32
#define v_shl vshlq_s32
#define v_shr vshrq_n_s32
#define v_max vmaxq_s32
#define v_abs vabsq_s32
#define v_any_above(a, limit) (vmaxvq_u32(vcgtq_s32(a, limit)) != 0)
#define v_keep_above(a, limit) v_and(a, vreinterpretq_s32_u32(vcgtq_s32(v_abs(a), limit)))
#define v_headroom(a) v_sub(vclzq_s32(a), v_set(32 - POWER_BITS))

#include "entropy_lanes.h"
#endif
