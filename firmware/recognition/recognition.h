/* Recognition's work on 64x64 maps of salience. No allocation, no state. */
#ifndef PENUMBRA_RECOGNITION_H
#define PENUMBRA_RECOGNITION_H

#include "../pixels.h"

/* In fractions of the picture. */
typedef struct {
    double left, top, right, bottom;
} pn_box;

/* blobs.c */

/* The map, or what is left of the earlier trail where that is stronger. */
void pn_extend_trail(const uint8_t *earlier, const uint8_t *map, uint8_t *trail);

enum { PN_MOST_PARTS = 24 };

typedef struct {
    pn_box box;
    double mass; /* in cells of full salience */
} pn_blob;

typedef struct {
    const uint8_t *trail;
    double aspect;
    int count;                     /* out */
    pn_blob blobs[PN_MOST_PARTS];  /* out: in the order of their heaviest parts */
    uint8_t owners[PN_GRID_CELLS]; /* out, if there are blobs: each cell's blob from 1, or 0 */
} pn_blobs_job;
void pn_blobs(pn_path path, pn_blobs_job *job);

/* shape.c */

/* As `Shape` in shape.py. */
typedef struct {
    double mass;
    pn_box box;
    double x, y, spread_x, spread_y, lean, strength;
} pn_shape;

typedef struct {
    const uint8_t *map, *cells; /* cells are 0 or 1 */
    uint8_t *own;               /* out: the map on and next to the cells */
    pn_shape shape;             /* out: of `own`; all zero if it is too faint */
} pn_cut_out_job;
void pn_cut_out(pn_path path, pn_cut_out_job *job);

/* course.c */

enum {
    PN_HISTORY_STEPS = 80,
    PN_WINDOW_STEPS = 36, /* the latest of them */
    PN_LAG_STEPS = 14,
    PN_SPANS = 5 + PN_WINDOW_STEPS / 2,
    PN_LEVELS = 13, /* features of each span */
    PN_CHANGES = 4, /* from each span to the next */
    PN_OVERALL = 5,
    PN_COURSE_LENGTH = PN_LEVELS * PN_SPANS + PN_CHANGES * (PN_SPANS - 1) + PN_OVERALL,
};
#define PN_LEAST_WINDOW_MASS 0.3

typedef struct {
    pn_shape shapes[PN_HISTORY_STEPS]; /* oldest first */
    double aspect;
    double mass;                         /* out, like all below; see `Window` in descriptor.py */
    pn_box frame, before, during, after; /* HOG-S is cut by the frame */
    float *features;                     /* PN_COURSE_LENGTH of them */
} pn_course_job;
/* Returns 0, and only the mass, if too little moves to be worth a look. */
int pn_course(pn_course_job *job);

/* hogs.c */

enum {
    PN_CROP = 24,
    PN_CELLS = 4,
    PN_BINS = 8, /* signed: the top and the bottom of a body differ */
    PN_TONE_CELLS = 8,
    PN_HOGS_PER_SLICE = PN_BINS * PN_CELLS * PN_CELLS + PN_TONE_CELLS * PN_TONE_CELLS,
    PN_MOST_MAPS = 255, /* their sum fits in 16 bits */
};

typedef struct {
    const uint8_t *const *maps;
    const uint8_t *slice_lengths; /* each slice is the mean of the next so many maps */
    int slices;
    pn_box box;
    float *features; /* out: histograms by bin, slice and cell; then tones by slice and cell */
} pn_hogs_job;
void pn_hogs(pn_path path, pn_hogs_job *job);

#endif
