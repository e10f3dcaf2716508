/* The kernel, written once over LANES 32-bit integers so that the paths cannot drift apart.
 * The including file defines `lanes`, LANES, TARGET, ENTRY and the v_* operations.
 * Those named short take factors that fit in 16 bits; v_mul_short's second is not negative. */
#include <string.h>

#include "entropy.h"

#define INLINE static inline TARGET __attribute__((always_inline))

/* The nine powers of a block add up to at most 81 * 255^2, which is below 2^23.
 * v_headroom gives the shift that brings a value's top bit to bit POWER_BITS - 1. */
#define POWER_BITS 23

/* One Horner step; x is a Q15 fraction. */
INLINE lanes horner(lanes sum, lanes x, int32_t coefficient)
{
    return v_add(v_shr(v_mul_short(sum, x), 15), v_set(coefficient));
}

/* What follows the top bit, as a Q15 fraction. */
INLINE lanes mantissa(lanes value, lanes shift)
{
    return v_and(v_shr(v_shl(value, shift), POWER_BITS - 16), v_set(0x7fff));
}

/* log2(value) in Q12, plus a constant that cancels in differences. Cubic, good to 0.001. */
INLINE lanes log2_q12(lanes value, lanes shift)
{
    lanes x = mantissa(value, shift);
    lanes fraction = v_shr(v_mul(horner(horner(v_set(5128), x, -18985), x, 46625), x), 18);
    return v_sub(fraction, v_shl(shift, v_set(12)));
}

/* 1 / (1 + x) in Q15. Quartic, good to 0.0003. */
INLINE lanes reciprocal(lanes x)
{
    return horner(horner(horner(horner(v_set(5109), x, -17883), x, 28754), x, -32355), x, 32761);
}

/* power * log2(total / power), with the power scaled as the total is. */
INLINE lanes surprise(lanes power, lanes total_shift, lanes total_log)
{
    lanes share = v_shr(v_add(v_shl(power, total_shift), v_set(64)), POWER_BITS - 16);
    return v_mul(share, v_sub(total_log, log2_q12(power, v_headroom(power))));
}

INLINE lanes sum3(lanes a, lanes b, lanes c) { return v_add(v_add(a, b), c); }

/* |a + bw + cw^2|^2 for a cube root of unity w: the power of one conjugate pair of DFT bins. */
INLINE lanes pair_power(lanes a, lanes b, lanes c)
{
    lanes u = v_sub(a, c), v = v_sub(b, c);
    return v_dot_short(u, v, v_sub(u, v), v);
}

/* Entropy in Q12 of the normalised power spectrum of a 3x3 block, given row by row. */
INLINE lanes block_entropy(const lanes *d)
{
    lanes top = sum3(d[0], d[1], d[2]), mid = sum3(d[3], d[4], d[5]), low = sum3(d[6], d[7], d[8]);
    lanes sum = sum3(top, mid, low);
    lanes steady = v_mul(sum, sum);
    lanes rows = pair_power(top, mid, low);
    lanes columns =
        pair_power(sum3(d[0], d[3], d[6]), sum3(d[1], d[4], d[7]), sum3(d[2], d[5], d[8]));
    lanes falling =
        pair_power(sum3(d[0], d[4], d[8]), sum3(d[1], d[5], d[6]), sum3(d[2], d[3], d[7]));
    lanes rising =
        pair_power(sum3(d[0], d[5], d[7]), sum3(d[1], d[3], d[8]), sum3(d[2], d[4], d[6]));

    lanes paired = v_add(v_add(rows, columns), v_add(falling, rising));
    lanes total = sum3(steady, paired, paired);
    lanes shift = v_headroom(total);
    lanes total_log = log2_q12(total, shift);

    lanes pairs =
        v_add(v_add(surprise(rows, shift, total_log), surprise(columns, shift, total_log)),
              v_add(surprise(falling, shift, total_log), surprise(rising, shift, total_log)));
    lanes weighted = v_max(sum3(surprise(steady, shift, total_log), pairs, pairs), v_set(0));
    return v_shr(v_mul(v_shr(weighted, 14), reciprocal(mantissa(total, shift))), 16);
}

/* Keeps in the list those tiles with a difference above t in any block, and counts them. */
INLINE int keep_moving(int32_t *tiles, int count, const int32_t *peaks, int t)
{
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const int x = tiles[kept] = tiles[i];
        kept += v_any_above(v_load(peaks + x), v_set(t));
    }
    return kept;
}

/* Eq. 4 for one row, before its division. A tile is LANES pixels. Threshold by threshold over a
 * list of tiles, the loops have no branch that is hard to foresee. */
INLINE void weigh_row(int32_t *const rows[3], int width, int32_t *restrict tiles,
                      int32_t *restrict peaks, int32_t *restrict weighted)
{
    for (int x = 0; x < width + 2; x += LANES)
        v_store(peaks + x, v_max(v_max(v_abs(v_load(rows[0] + x)), v_abs(v_load(rows[1] + x))),
                                 v_abs(v_load(rows[2] + x))));
    int count = 0;
    for (int x = 0; x < width; x += LANES) {
        const lanes peak =
            v_max(v_max(v_load(peaks + x), v_load(peaks + x + 1)), v_load(peaks + x + 2));
        v_store(peaks + x, peak);
        v_store(weighted + x, v_set(0));
        tiles[count++] = x;
    }
    for (int t = 2; t <= 128 && (count = keep_moving(tiles, count, peaks, t)); t *= 2)
        for (int tile = 0; tile < count; tile++) {
            const int x = tiles[tile];
            lanes block[9];
            for (int i = 0; i < 9; i++)
                block[i] = v_keep_above(v_load(rows[i / 3] + x + i % 3), v_set(t));
            v_store(weighted + x,
                    v_add(v_load(weighted + x), v_mul_short(block_entropy(block), v_set(t))));
        }
}

/* Whether any difference in row y exceeds the lowest threshold. */
INLINE int row_moves(const pn_entropy_job *job, int y)
{
    const uint8_t *current = job->current + (size_t)y * job->width;
    const uint8_t *previous = job->previous + (size_t)y * job->width;
    uint8_t peak = 0;
    for (int x = 0; x < job->width; x++) {
        const uint8_t a = current[x], b = previous[x];
        const uint8_t high = a > b ? a : b, low = a > b ? b : a, size = high - low;
        peak = size > peak ? size : peak;
    }
    return peak > 2;
}

/* Row y of the difference, one place to the right, and whether it moves. A row that does not,
 * or that lies below the frame, is zeros; `moved` tells whether the buffer holds anything else. */
INLINE int load_difference(int32_t *restrict row, int moved, const pn_entropy_job *job, int y)
{
    const int width = job->width;
    if (y == job->height || !row_moves(job, y)) {
        if (moved) memset(row, 0, PN_ENTROPY_ROW(width) * sizeof *row);
        return 0;
    }
    const uint8_t *current = job->current + (size_t)y * width;
    const uint8_t *previous = job->previous + (size_t)y * width;
    for (int x = 0; x < width; x++) row[x + 1] = current[x] - previous[x];
    return 1;
}

TARGET void ENTRY(const pn_entropy_job *job)
{
    const int width = job->width;
    const size_t stride = PN_ENTROPY_ROW(width);
    int32_t *peaks = job->scratch + 3 * stride, *tiles = peaks + stride, *weighted = tiles + stride;

    memset(job->scratch, 0, PN_ENTROPY_SCRATCH(width) * sizeof *job->scratch);
    memset(job->entropy, 0, (size_t)width * job->height * sizeof *job->entropy);
    int moves[3] = {0, load_difference(job->scratch + stride, 0, job, 0), 0};

    for (int y = 0; y < job->height; y++) {
        int32_t *const rows[3] = {job->scratch + y % 3 * stride,
                                  job->scratch + (y + 1) % 3 * stride,
                                  job->scratch + (y + 2) % 3 * stride};
        uint16_t *out = job->entropy + (size_t)y * width;
        moves[(y + 2) % 3] = load_difference(rows[2], moves[(y + 2) % 3], job, y + 1);
        if (!(moves[0] | moves[1] | moves[2])) continue;

        weigh_row(rows, width, tiles, peaks, weighted);
        /* The weights add up to 254, and 258 / 65536 is 1 / 254.02. */
        for (int x = 0; x < width; x++) out[x] = (uint16_t)((weighted[x] * 258 + (1 << 15)) >> 16);
    }
}
