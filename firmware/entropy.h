/* Weighted spectral entropy of a frame difference (eq. 1 to 4 of the salience paper).
 * Integers only, no allocation, no state. Every path gives the same bits. */
#ifndef PENUMBRA_ENTROPY_H
#define PENUMBRA_ENTROPY_H

#include <stddef.h>
#include <stdint.h>

#include "path.h"

/* Rows padded for the widest vector: three of differences, their peaks, tiles and sums. */
#define PN_ENTROPY_ROW(width) ((size_t)(width) + 10)
#define PN_ENTROPY_SCRATCH(width) (6 * PN_ENTROPY_ROW(width))

typedef struct {
    const uint8_t *previous; /* height rows of width pixels, no gaps */
    const uint8_t *current;
    uint16_t *entropy; /* the same shape, in 1/4096 bit */
    int32_t *scratch;  /* PN_ENTROPY_SCRATCH(width) values */
    int width;
    int height;
} pn_entropy_job;

void pn_weighted_entropy(pn_path path, const pn_entropy_job *job);

void pn_entropy_portable(const pn_entropy_job *job);
void pn_entropy_avx2(const pn_entropy_job *job);
void pn_entropy_neon(const pn_entropy_job *job);

#endif
