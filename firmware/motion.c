/* From the change between two frames to its entropy on the grid. A lone noisy pixel has the
 * highest entropy of all, so noise must go before the entropy is taken. */
#include <string.h>

#include "pixels.h"

enum { RUN = 32, POOL = PN_SIZE / PN_GRID, LOWEST_THRESHOLD = 2 };

typedef struct {
    const pn_motion_job *motion;
    int first, end; /* out: the rows that may have kept something. Other rows are not written. */
} pn_gate_job;
void pn_gate(pn_path path, pn_gate_job *job);

/* Rounded half to even, and at most 255. The value lies between 0 and 2^23. */
PN_INLINE uint8_t to_level(float value)
{
    const float whole_numbers_only = 8388608.0f;
    const int32_t level = (int32_t)(value + whole_numbers_only) - 8388608;
    return (uint8_t)(level < 255 ? level : 255);
}

PN_INLINE uint8_t largest_change(pn_change change, size_t start, size_t count)
{
    uint8_t largest = 0;
    for (size_t i = 0; i < count; i++) largest = larger(largest, change_size(change, start + i));
    return largest;
}

PN_INLINE void gate_run(const pn_motion_job *job, size_t start, const uint8_t *restrict edges,
                        uint8_t *restrict rise, uint8_t *restrict drop)
{
    const pn_change change = job->change;
    const float least = job->least, per_edge = job->per_edge, gain = job->gain;
    uint8_t limits[RUN], sizes[RUN], amplified[RUN];
    for (size_t x = 0; x < RUN; x++) {
        limits[x] = to_level(edges[x] * per_edge + least);
        sizes[x] = change_size(change, start + x);
        amplified[x] = to_level(sizes[x] * gain);
    }
    for (size_t x = 0; x < RUN; x++) {
        const uint8_t kept = amplified[x] & -(sizes[x] > limits[x]);
        const uint8_t rose = -(change.current[start + x] > change.highest[start + x]);
        rise[x] = kept & rose;
        drop[x] = kept & ~rose;
    }
}

PN_INLINE void gate(pn_gate_job *band)
{
    const pn_motion_job *job = band->motion;
    /* No change up to this size can get past both the gate and the kernel's lowest threshold. */
    uint8_t harmless = to_level(job->least);
    while (harmless < 255 && to_level((harmless + 1) * job->gain) <= LOWEST_THRESHOLD) harmless++;

    int first = 0, last = PN_SIZE - 1;
    while (first <= last && largest_change(job->change, first * PN_SIZE, PN_SIZE) <= harmless) first++;
    band->first = band->end = 0;
    if (first > last) return;
    while (largest_change(job->change, last * PN_SIZE, PN_SIZE) <= harmless) last--;
    /* Entropy reaches one row further, and is pooled in whole cells. */
    band->first = (first ? first - 1 : 0) / POOL * POOL;
    band->end = ((last < PN_SIZE - 1 ? last + 1 : last) / POOL + 1) * POOL;

    for (int y = band->first; y < band->end; y++) {
        uint8_t *rise = job->scratch->rise + y * PN_SIZE, *drop = job->scratch->drop + y * PN_SIZE;
        memset(rise, 0, PN_SIZE);
        memset(drop, 0, PN_SIZE);
        if (largest_change(job->change, y * PN_SIZE, PN_SIZE) <= harmless) continue;
        uint8_t edges[PN_SIZE];
        edge_row(job->change.current, y, edges);
        for (int x = 0; x < PN_SIZE; x += RUN)
            if (largest_change(job->change, y * PN_SIZE + x, RUN) > harmless)
                gate_run(job, y * PN_SIZE + x, edges + x, rise + x, drop + x);
    }
}
PN_ON_EVERY_PATH(gate)

/* POOL rows of entropy to one row of the grid, in bits. */
static void pool_row(const uint16_t *entropy, float *bits)
{
    uint16_t columns[PN_SIZE] = {0}; /* entropy is below 4 bits, so four values fit */
    for (int y = 0; y < POOL; y++)
        for (int x = 0; x < PN_SIZE; x++) columns[x] += entropy[y * PN_SIZE + x];
    for (int cell = 0; cell < PN_GRID; cell++) {
        int32_t sum = 0;
        for (int x = 0; x < POOL; x++) sum += columns[cell * POOL + x];
        bits[cell] = rounded_mean(sum, 4) * (1.0f / 4096);
    }
}

void pn_motion(pn_path path, pn_motion_job *job)
{
    pn_gate_job band = {job, 0, 0};
    pn_gate(path, &band);
    memset(job->bits, 0, PN_GRID_CELLS * sizeof *job->bits);
    if (band.first == band.end) return;

    /* The kernel sees only its frames' difference, which here is rise minus drop. */
    pn_motion_scratch *scratch = job->scratch;
    const int start = band.first * PN_SIZE;
    const pn_entropy_job entropy = {scratch->drop + start, scratch->rise + start,
                                    scratch->entropy + start, scratch->rows,
                                    PN_SIZE, band.end - band.first};
    pn_weighted_entropy(path, &entropy);
    for (int y = band.first; y < band.end; y += POOL)
        pool_row(scratch->entropy + y * PN_SIZE, job->bits + y / POOL * PN_GRID);
    pn_fine_blur(path, &(pn_fine_blur_job){job->bits});
}
