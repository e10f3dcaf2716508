/* How much pixels change where nobody moves: on plain surfaces, and as a share of an edge.
 *
 * The first is noise. The second is camera shake or a key frame, either of which would draw the
 * room. Both are measured anew for each frame, since they come without warning. */
#include <string.h>

#include "pixels.h"

enum {
    CELL = 16,
    CELL_PIXELS = CELL * CELL,
    ACROSS = PN_SIZE / CELL,
    CELLS = ACROSS * ACROSS,
    LIT_LEVEL = 20, /* darker cells, such as black bars, have no noise to measure */
    LEAST_TEXTURE = 2 * CELL_PIXELS,
};

PN_INLINE int32_t cell_sum(const uint16_t *columns, int cell)
{
    uint16_t sum = 0; /* 256 pixels of 255 just fit */
    for (int x = 0; x < CELL; x++) sum += columns[cell * CELL + x];
    return sum;
}

PN_INLINE void sum_cells(pn_change change, int32_t *changes, int32_t *textures)
{
    for (int row = 0; row < ACROSS; row++) {
        uint16_t change_columns[PN_SIZE] = {0}, edge_columns[PN_SIZE] = {0};
        for (int y = row * CELL; y < (row + 1) * CELL; y++) {
            uint8_t edges[PN_SIZE];
            edge_row(change.current, y, edges);
            for (int x = 0; x < PN_SIZE; x++) {
                change_columns[x] += change_size(change, y * PN_SIZE + x);
                edge_columns[x] += edges[x];
            }
        }
        for (int cell = 0; cell < ACROSS; cell++) {
            changes[row * ACROSS + cell] = cell_sum(change_columns, cell);
            textures[row * ACROSS + cell] = cell_sum(edge_columns, cell);
        }
    }
}

/* Moves the lit cells to the front and counts them; in a room that is mostly dark, all count. */
PN_INLINE int keep_lit(const uint8_t *coarse, int32_t *changes, int32_t *textures)
{
    int lit[CELLS], count = 0;
    for (int i = 0; i < CELLS; i++)
        if (coarse[2 * (i / ACROSS * PN_COARSE + i % ACROSS)] > LIT_LEVEL) lit[count++] = i;
    if (count <= CELLS / 4) return CELLS;
    for (int i = 0; i < count; i++) changes[i] = changes[lit[i]], textures[i] = textures[lit[i]];
    return count;
}

PN_INLINE void background(pn_background_job *job)
{
    int32_t changes[CELLS], textures[CELLS], order[CELLS], chosen[CELLS];
    sum_cells(job->change, changes, textures);
    const int count = keep_lit(job->coarse, changes, textures);

    /* The plainer half of the cells, and the other. Their place breaks ties. */
    for (int i = 0; i < count; i++) order[i] = textures[i] * CELLS + i;
    const int32_t last_plain = ranked(order, count, (count - 1) / 2, 24);

    int plain = 0;
    for (int i = 0; i < count; i++)
        if (order[i] <= last_plain) chosen[plain++] = changes[i];
    const int32_t noise = ranked(chosen, plain, plain * 2 / 5, 16);

    /* Floats that are not negative are in the same order as their bits. */
    int textured = 0;
    for (int i = 0; i < count; i++) {
        if (order[i] <= last_plain) continue;
        const float excess = changes[i] > noise ? changes[i] - noise : 0;
        const float share = excess / (textures[i] + LEAST_TEXTURE);
        memcpy(&chosen[textured++], &share, sizeof share);
    }
    const int32_t shake = ranked(chosen, textured, textured * 3 / 10, 31);

    memcpy(&job->shake, &shake, sizeof shake);
    job->noise = (float)noise / CELL_PIXELS;
}
PN_ON_EVERY_PATH(background)
