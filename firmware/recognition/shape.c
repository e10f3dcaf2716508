/* One body's share of a map, and its size, place and lean. A cell weighs its salience squared. */
#include <math.h>
#include <string.h>

#include "recognition.h"

#define FULL_WEIGHT (255.0 * 255)
#define LEAST_MASS 0.05
#define TAIL 0.025         /* of the mass, left outside each side of the box */
#define LEAST_VARIANCE 0.1 /* a cell is not a point */

typedef struct {
    double low, high, mean, spread; /* in cells; the mean counts from the first cell's centre */
} axis;

/* Where the running sum of a row or column profile reaches `wanted`. */
static double quantile(const int32_t *profile, double wanted)
{
    int i = 0;
    for (; i < PN_GRID - 1 && profile[i] <= wanted; i++) wanted -= profile[i];
    return i + wanted / profile[i];
}

static axis axis_of(const int32_t *profile, double total)
{
    int64_t first = 0, second = 0;
    for (int64_t i = 0; i < PN_GRID; i++) first += i * profile[i], second += i * i * profile[i];
    const double mean = first / total, variance = second / total - mean * mean;
    return (axis){quantile(profile, TAIL * total), quantile(profile, (1 - TAIL) * total), mean,
                  sqrt(variance + LEAST_VARIANCE)};
}

PN_INLINE void keep_near(const uint8_t *map, const uint8_t *cells, uint8_t *restrict own)
{
    for (int y = 0; y < PN_GRID; y++) {
        const uint8_t *row = cells + y * PN_GRID;
        const uint8_t *above = y ? row - PN_GRID : row,
                      *below = y < PN_GRID - 1 ? row + PN_GRID : row;
        uint8_t near[PN_GRID + 2] = {0};
        for (int x = 0; x < PN_GRID; x++) near[x + 1] = above[x] | row[x] | below[x];
        for (int x = 0; x < PN_GRID; x++)
            own[y * PN_GRID + x] =
                map[y * PN_GRID + x] & -((near[x] | near[x + 1] | near[x + 2]) != 0);
    }
}

PN_INLINE void cut_out(pn_cut_out_job *job)
{
    keep_near(job->map, job->cells, job->own);
    int32_t rows[PN_GRID], columns[PN_GRID] = {0}, total = 0;
    int64_t crossed = 0;
    uint8_t strongest = 0;
    for (int i = 0; i < PN_GRID_CELLS; i++) strongest = larger(strongest, job->own[i]);
    for (int y = 0; y < PN_GRID; y++) {
        const uint8_t *row = job->own + y * PN_GRID;
        int32_t sum = 0, moment = 0;
        for (int x = 0; x < PN_GRID; x++) {
            const int32_t weight = row[x] * row[x];
            columns[x] += weight, sum += weight, moment += x * weight;
        }
        rows[y] = sum, total += sum, crossed += (int64_t)y * moment;
    }

    memset(&job->shape, 0, sizeof job->shape);
    if (total / FULL_WEIGHT < LEAST_MASS) return;
    const axis x = axis_of(columns, total), y = axis_of(rows, total);
    job->shape = (pn_shape){
        .mass = total / FULL_WEIGHT,
        .box = {x.low / PN_GRID, y.low / PN_GRID, x.high / PN_GRID, y.high / PN_GRID},
        .x = (x.mean + 0.5) / PN_GRID,
        .y = (y.mean + 0.5) / PN_GRID,
        .spread_x = x.spread / PN_GRID,
        .spread_y = y.spread / PN_GRID,
        .lean = ((double)crossed / total - x.mean * y.mean) / (x.spread * y.spread),
        .strength = strongest / 255.0,
    };
}
PN_ON_EVERY_PATH(cut_out)
