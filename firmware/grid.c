/* From entropy on the grid to maps on a fixed scale. */
#include <math.h>
#include <string.h>

#include "salience.h"

#define FULL_SCALE_BITS 1.2f
#define FLOOR_RISE 0.002f /* for each map: about 50 s up and 5 s down */
#define FLOOR_FALL 0.02f
#define NEGLIGIBLE_BITS 1e-20f /* a floor left to fade would reach the slow, denormal floats */

/* Gaussians from the middle outwards, of 0.75 cells and of 1.3: together they make 1.5. */
enum { FINE_REACH = 3, SOFT_REACH = 5 };
static const float fine_weights[FINE_REACH + 1] = {
    0.531907394f, 0.218673667f, 0.0151942011f, 0.000178435052f,
};
static const float soft_weights[SOFT_REACH + 1] = {
    0.307110402f, 0.228357185f, 0.0938804452f, 0.0213390906f, 0.00268174193f, 0.000186336685f,
};

PN_INLINE int mirrored(int i) { return i < 0 ? -i : i < PN_GRID ? i : 2 * (PN_GRID - 1) - i; }

PN_INLINE void blur(float *grid, const float *weights, int reach)
{
    float across[PN_GRID + 2 * SOFT_REACH][PN_GRID];
    for (int y = 0; y < PN_GRID; y++) {
        float padded[PN_GRID + 2 * SOFT_REACH], *row = padded + reach;
        memcpy(row, grid + y * PN_GRID, PN_GRID * sizeof *row);
        for (int i = 1; i <= reach; i++) {
            row[-i] = row[mirrored(-i)];
            row[PN_GRID - 1 + i] = row[mirrored(PN_GRID - 1 + i)];
        }
        for (int x = 0; x < PN_GRID; x++) {
            float sum = weights[0] * row[x];
            for (int i = 1; i <= reach; i++) sum += weights[i] * (row[x - i] + row[x + i]);
            across[reach + y][x] = sum;
        }
    }
    for (int i = 1; i <= reach; i++) {
        const int low = PN_GRID - 1 + i;
        memcpy(across[reach - i], across[reach + mirrored(-i)], sizeof *across);
        memcpy(across[reach + low], across[reach + mirrored(low)], sizeof *across);
    }
    for (int y = reach; y < reach + PN_GRID; y++, grid += PN_GRID)
        for (int x = 0; x < PN_GRID; x++) {
            float sum = weights[0] * across[y][x];
            for (int i = 1; i <= reach; i++) sum += weights[i] * (across[y - i][x] + across[y + i][x]);
            grid[x] = sum;
        }
}

PN_INLINE void fine_blur(pn_fine_blur_job *job) { blur(job->grid, fine_weights, FINE_REACH); }
PN_ON_EVERY_PATH(fine_blur)

PN_INLINE void scale(const float *restrict bits, float fixed_floor, int maps, float *restrict floor,
                     float *restrict excess, uint8_t *restrict fine)
{
    const float rise = maps * FLOOR_RISE, fall = maps * FLOOR_FALL;
    for (int i = 0; i < PN_GRID_CELLS; i++) {
        excess[i] = bits[i] - floor[i];
        const float followed = floor[i] + excess[i] * (excess[i] > 0 ? rise : fall);
        floor[i] = followed > NEGLIGIBLE_BITS ? followed : 0;

        float share = (excess[i] - fixed_floor) / FULL_SCALE_BITS;
        share = share > 0 ? share : 0;
        share = share < 1 ? share : 1;
        fine[i] = (uint8_t)(sqrtf(share) * 255);
    }
}

PN_INLINE void above_floor(pn_above_floor_job *job)
{
    scale(job->bits, job->fixed_floor, job->maps, job->floor, job->excess, job->fine);
}
PN_ON_EVERY_PATH(above_floor)

PN_INLINE void soften(pn_soften_job *job)
{
    const uint8_t *fine = job->fine;
    uint8_t *shown = job->shown, any = 0;
    for (int i = 0; i < PN_GRID_CELLS; i++) any |= fine[i];
    if (!any) {
        memset(shown, 0, PN_GRID_CELLS);
        return;
    }
    float entropy[PN_GRID_CELLS];
    for (int i = 0; i < PN_GRID_CELLS; i++) entropy[i] = fine[i] * fine[i];
    blur(entropy, soft_weights, SOFT_REACH);
    for (int i = 0; i < PN_GRID_CELLS; i++) shown[i] = (uint8_t)sqrtf(entropy[i]);
}
PN_ON_EVERY_PATH(soften)
