/* Small steps that the live profile's kernels share, in forms that compilers vectorise. */
#ifndef PENUMBRA_PIXELS_H
#define PENUMBRA_PIXELS_H

#include "salience.h"

PN_INLINE uint8_t larger(uint8_t a, uint8_t b) { return a > b ? a : b; }
PN_INLINE uint8_t smaller(uint8_t a, uint8_t b) { return a < b ? a : b; }

/* By how much a exceeds b, if it does. */
PN_INLINE uint8_t beyond(uint8_t a, uint8_t b) { return larger(a, b) - b; }

/* How far pixel i lies outside its range. */
PN_INLINE uint8_t change_size(pn_change change, size_t i)
{
    return larger(beyond(change.current[i], change.highest[i]),
                  beyond(change.lowest[i], change.current[i]));
}

/* sum / 2^shift, with halves going to the even side. */
PN_INLINE int32_t rounded_mean(int32_t sum, int shift)
{
    return (sum + (1 << (shift - 1)) - 1 + (sum >> shift & 1)) >> shift;
}

/* For row y: the brightest less the darkest of each pixel's 3x3 block. */
PN_INLINE void edge_row(const uint8_t *frame, int y, uint8_t *restrict edges)
{
    const uint8_t *row = frame + y * PN_SIZE;
    const uint8_t *above = y ? row - PN_SIZE : row, *below = y < PN_SIZE - 1 ? row + PN_SIZE : row;
    uint8_t high[PN_SIZE + 2], low[PN_SIZE + 2];
    for (int x = 0; x < PN_SIZE; x++) {
        high[x + 1] = larger(larger(above[x], row[x]), below[x]);
        low[x + 1] = smaller(smaller(above[x], row[x]), below[x]);
    }
    high[0] = high[PN_SIZE + 1] = 0;
    low[0] = low[PN_SIZE + 1] = 255;
    for (int x = 0; x < PN_SIZE; x++)
        edges[x] = larger(larger(high[x], high[x + 1]), high[x + 2]) -
                   smaller(smaller(low[x], low[x + 1]), low[x + 2]);
}

/* The value that sorting would put at `rank`, found a bit at a time. Values are not negative. */
PN_INLINE int32_t ranked(const int32_t *values, int count, int rank, int bits)
{
    int32_t found = 0;
    for (int32_t bit = 1 << (bits - 1); bit; bit >>= 1) {
        int below = 0;
        for (int i = 0; i < count; i++) below += values[i] < (found | bit);
        if (below <= rank) found |= bit;
    }
    return found;
}

#endif
