/* The live profile's steps round the entropy kernel, from a camera's picture to a 64x64 map.
 * No allocation, no state. Floats are single IEEE operations in a fixed order, so that the paths
 * agree: build with -ffp-contract=off. */
#ifndef PENUMBRA_SALIENCE_H
#define PENUMBRA_SALIENCE_H

#include <stdint.h>

#include "entropy.h"

enum {
    PN_SIZE = 256, /* the side of a frame */
    PN_GRID = 64,  /* of a map */
    PN_COARSE = 32, /* of a picture of the light */
    PN_FRAME_PIXELS = PN_SIZE * PN_SIZE,
    PN_GRID_CELLS = PN_GRID * PN_GRID,
    PN_COARSE_CELLS = PN_COARSE * PN_COARSE,
};

/* resize.c */

enum { PN_LARGEST_SIDE = 447 }; /* from a larger picture, two taps would miss too many pixels */

typedef struct {
    const uint8_t *luma; /* height rows of width pixels, no gaps */
    int width, height;   /* from 1 to PN_LARGEST_SIDE */
    uint8_t *frame;      /* out */
    int doubled;         /* luma is twice as wide and high, and each 2x2 block is averaged first */
} pn_resize_job;
void pn_resize(pn_path path, const pn_resize_job *job);

/* brightness.c */

typedef struct {
    const uint8_t *frame;
    uint8_t *coarse; /* out: the frame's local means */
    int bright;      /* out: the level of its bright parts */
    double contrast; /* out: the standard deviation of the local means */
} pn_brightness_job;
void pn_brightness(pn_path path, pn_brightness_job *job);

/* Whether much of the picture grew brighter, or much of it darker. */
int pn_light_changed(const uint8_t *previous_coarse, const uint8_t *current_coarse);

/* How many cells grew brighter or darker by more than `step`, on a scale of 256 logarithms. */
int pn_strong_steps(const uint8_t *previous_coarse, const uint8_t *current_coarse,
                    const float *logarithms, float step);

/* A frame, and the range in which each of its pixels would lie had nothing moved. */
typedef struct {
    const uint8_t *current, *lowest, *highest;
} pn_change;

/* background.c */

typedef struct {
    pn_change change;
    const uint8_t *coarse;
    float noise; /* out: the mean change of a pixel on plain surfaces */
    float shake; /* out: the change on textured ones, as a share of an edge */
} pn_background_job;
void pn_background(pn_path path, pn_background_job *job);

/* motion.c */

typedef struct {
    int32_t rows[PN_ENTROPY_SCRATCH(PN_SIZE)];
    uint16_t entropy[PN_FRAME_PIXELS];
    uint8_t rise[PN_FRAME_PIXELS], drop[PN_FRAME_PIXELS];
} pn_motion_scratch;

typedef struct {
    pn_change change;
    /* A change counts if it exceeds least + per_edge * the edge there. It is then amplified.
     * All three lie between 0 and PN_LARGEST_FACTOR. */
    float least, per_edge, gain;
    pn_motion_scratch *scratch;
    float *bits; /* out: the entropy, pooled to the grid and blurred */
} pn_motion_job;
#define PN_LARGEST_FACTOR 4096
void pn_motion(pn_path path, pn_motion_job *job);

/* grid.c */

/* A Gaussian of 0.75 cells, in place. */
typedef struct {
    float *grid;
} pn_fine_blur_job;
void pn_fine_blur(pn_path path, pn_fine_blur_job *job);

enum { PN_MOST_MAPS_AT_ONCE = 50 }; /* with more, the floor would overshoot */

typedef struct {
    const float *bits;
    float fixed_floor;
    float *floor;  /* in and out: follows the bits, slowly */
    float *excess; /* out: bits above the floor as it was */
    uint8_t *fine; /* out: the map */
    int maps;      /* how many the bits stand for, from 1 to PN_MOST_MAPS_AT_ONCE */
} pn_above_floor_job;
void pn_above_floor(pn_path path, pn_above_floor_job *job);

/* Blurs the entropy of a fine map further, to the paper's 1.5 cells. */
typedef struct {
    const uint8_t *fine;
    uint8_t *shown; /* out */
} pn_soften_job;
void pn_soften(pn_path path, pn_soften_job *job);

#endif
