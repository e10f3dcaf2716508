/* The hot loops of de-identification. Pictures are packed rows of 3 bytes a pixel.
 * Nothing here allocates or keeps state, so any thread may call it. */
#ifndef PENUMBRA_DEIDENTIFY_H
#define PENUMBRA_DEIDENTIFY_H

#include <stddef.h>
#include <stdint.h>

#define PN_CHANNELS 3

typedef struct {
    const uint8_t *pixels;
    int width, height;
} pn_picture;

/* In pixels, with the centre of the first pixel at (0.5, 0.5). */
typedef struct {
    double centre_x, centre_y, width, height;
} pn_saddle;

/* The mean along each pixel's field line, `half_length` unit steps each way. */
void pn_line_integral(const pn_picture *picture, const pn_saddle *saddle, int half_length,
                      uint8_t *out);

#define PN_KERNEL_SIDE 5
#define PN_KERNEL_TAPS (PN_KERNEL_SIDE * PN_KERNEL_SIDE)

/* Filters each pixel with kernel `choices[pixel] % pool_size`. A kernel's taps add up to 256. */
void pn_random_low_pass(const pn_picture *picture, const uint8_t *pool, int pool_size,
                        const uint8_t *choices, uint8_t *out);

typedef struct {
    float mean[PN_CHANNELS];
    float precision[PN_CHANNELS][PN_CHANNELS];
    float offset; /* -log(weight) + log(det(covariance)) / 2 */
} pn_gaussian;

/* Each colour's negative log likelihood under the component that fits it best. */
void pn_mixture_distance(const uint8_t *colours, size_t count, const pn_gaussian *components,
                         int component_count, float *out);

#define PN_BINS 16
#define PN_PATCH_ROWS 6
#define PN_PATCH_COLUMNS 3
#define PN_PATCHES (PN_PATCH_ROWS * PN_PATCH_COLUMNS)
#define PN_VOTE_SCRATCH(width, height) (((size_t)(width) + 1) * ((size_t)(height) + 1) * PN_BINS)

/* Grey pictures, a byte a pixel. The person is PN_PATCH_ROWS x PN_PATCH_COLUMNS whole patches. */
typedef struct {
    const uint8_t *person, *area;
    int person_width, person_height, area_width, area_height;
    int32_t *scratch; /* PN_VOTE_SCRATCH of the area, then of the person */
    float *votes;     /* one for each place where the person fits into the area */
} pn_vote_job;

/* Scores each place by the median patch's earth mover's distance, in bins; lower is better. */
void pn_patch_votes(const pn_vote_job *job);

#endif
