/* The remembered room's steps that visit every cell. vision/bodies/background.py decides.
 * Levels are logarithms of brightness, masks hold 0 or 1, and each has PN_ROOM_CELLS values. */
#ifndef PENUMBRA_ROOM_H
#define PENUMBRA_ROOM_H

#include <stdint.h>

#include "path.h"

enum { PN_ROOM_COLUMNS = 128, PN_ROOM_ROWS = 96, PN_ROOM_CELLS = PN_ROOM_COLUMNS * PN_ROOM_ROWS };

/* Brings the room to the picture's light, and finds the cells that still differ. */
typedef struct {
    const float *levels;
    const uint8_t *taken; /* cells that may hide the room, and so say nothing of the light */
    /* A cell differs by more than so many median absolute differences, within these bounds. */
    double margin, least, most;
    float *room;      /* in and out */
    float *step;      /* out: the picture less the room */
    uint8_t *differs; /* out */
    float gain;       /* out: the change of light */
    double threshold; /* out */
    int differing, differing_free; /* out: all such cells, and those that are not taken */
} pn_room_compare_job;
void pn_room_compare(pn_path path, pn_room_compare_job *job);

/* Moves the room a share of its step. Held cells follow the change of the free ones around. */
typedef struct {
    const float *step;
    const uint8_t *differs, *held;
    float differing_rate, rate;
    float *room; /* in and out */
} pn_room_learn_job;
void pn_room_learn(pn_path path, pn_room_learn_job *job);

/* How strong the edges are along the rim of some cells: the range in each 3x3 block, on average. */
typedef struct {
    const uint8_t *cells;
    const float *levels, *room, *step;
    double in_levels, in_room, in_step; /* out */
    double depth;                       /* out: the mean size of the step within the cells */
} pn_room_outline_job;
void pn_room_outline(pn_room_outline_job *job);

/* The share of the cells that differ between two pictures, beyond the change of light. */
double pn_room_changed(const float *levels, const float *earlier, const uint8_t *cells,
                       float threshold);

#endif
