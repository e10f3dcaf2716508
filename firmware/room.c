/* Compares a picture with the remembered room, and lets the room follow it. */
#include "room.h"

#include <math.h>
#include <stddef.h>

enum {
    COLUMNS = PN_ROOM_COLUMNS,
    ROWS = PN_ROOM_ROWS,
    CELLS = PN_ROOM_CELLS,
    LIGHT_EVERY = 3, /* rows and columns between the cells that the light is judged by */
    CHANGE_EVERY = 4,
    MOST_SAMPLES = (COLUMNS / LIGHT_EVERY + 1) * (ROWS / LIGHT_EVERY + 1),
    BLOCK = 8, /* cells a side that count as one where the light is smoothed */
    ACROSS = COLUMNS / BLOCK,
    DOWN = ROWS / BLOCK,
    REACH = 6,
};
#define MOST_TAKEN_SHARE 0.8 /* beyond it, too few cells are free to judge the light by */

/* A Gaussian of 1.5 blocks, from the middle outwards. */
static const float weights[REACH + 1] = {
    0.265964257f, 0.212967529f, 0.109341175f, 0.0359943481f, 0.00759740220f, 0.00102819658f,
    0.0000892210687f,
};

/* Reorders the values, of which there is at least one. */
static float median(float *values, int count)
{
    const int middle = count / 2;
    for (int low = 0, high = count - 1; low < high;) {
        const float pivot = values[middle];
        int i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot) i++;
            while (pivot < values[j]) j--;
            if (i > j) break;
            const float swapped = values[i];
            values[i++] = values[j];
            values[j--] = swapped;
        }
        if (j < middle) low = i;
        if (middle < i) high = j;
    }
    if (count % 2) return values[middle];
    float below = values[0];
    for (int i = 1; i < middle; i++) below = values[i] > below ? values[i] : below;
    return (below + values[middle]) / 2;
}

/* Stores a less b at every so many rows and columns, and counts them. `skipped` may be NULL. */
static int sample(const float *a, const float *b, const uint8_t *skipped, int every, float *to)
{
    int count = 0;
    for (int y = 0; y < ROWS; y += every)
        for (int i = y * COLUMNS; i < (y + 1) * COLUMNS; i += every)
            if (!skipped || !skipped[i]) to[count++] = a[i] - b[i];
    return count;
}

PN_INLINE int count_of(const uint8_t *mask)
{
    int count = 0;
    for (int i = 0; i < CELLS; i++) count += mask[i];
    return count;
}

PN_INLINE void room_compare(pn_room_compare_job *job)
{
    const float *restrict levels = job->levels;
    const uint8_t *restrict taken = job->taken;
    float *restrict room = job->room, *restrict step = job->step, samples[MOST_SAMPLES];
    uint8_t *restrict differs = job->differs;

    int count = 0;
    if (count_of(taken) < MOST_TAKEN_SHARE * CELLS)
        count = sample(levels, room, taken, LIGHT_EVERY, samples);
    if (!count) count = sample(levels, room, NULL, LIGHT_EVERY, samples);
    const float gain = job->gain = median(samples, count);
    for (int i = 0; i < count; i++) samples[i] = fabsf(samples[i] - gain);
    job->threshold = fmax(job->least, fmin(job->margin * median(samples, count), job->most));

    const float threshold = (float)job->threshold;
    int differing = 0, differing_free = 0;
    for (int i = 0; i < CELLS; i++) {
        step[i] = levels[i] - room[i] - gain;
        room[i] += gain;
        const int beyond = fabsf(step[i]) > threshold;
        differs[i] = (uint8_t)beyond;
        differing += beyond;
        differing_free += beyond & !taken[i];
    }
    job->differing = differing, job->differing_free = differing_free;
}
PN_ON_EVERY_PATH(room_compare)

PN_INLINE int mirrored(int i, int count)
{
    return i < 0 ? -i : i < count ? i : 2 * (count - 1) - i;
}

PN_INLINE int inside(int i, int count) { return i < 0 ? 0 : i < count ? i : count - 1; }

static float blurred(const float *line, int stride, int count, int at)
{
    float sum = weights[0] * line[at * stride];
    for (int i = 1; i <= REACH; i++)
        sum += weights[i] *
               (line[mirrored(at - i, count) * stride] + line[mirrored(at + i, count) * stride]);
    return sum;
}

/* Where a cell lies between the centres of two blocks. */
typedef struct {
    int first, second;
    float share; /* of the second */
} between;

PN_INLINE between place(int cell, int blocks)
{
    const int shifted = cell + BLOCK / 2, second = shifted / BLOCK;
    return (between){inside(second - 1, blocks), inside(second, blocks),
                     (shifted % BLOCK + 0.5f) / BLOCK};
}

/* From the sums of each column in each band of BLOCK rows to smooth means, in place. */
static void smooth(float bands[DOWN][COLUMNS])
{
    float blocks[DOWN * ACROSS] = {0}, across[DOWN * ACROSS];
    for (int y = 0; y < DOWN; y++)
        for (int x = 0; x < COLUMNS; x++) blocks[y * ACROSS + x / BLOCK] += bands[y][x];
    for (int y = 0; y < DOWN; y++)
        for (int x = 0; x < ACROSS; x++)
            across[y * ACROSS + x] = blurred(blocks + y * ACROSS, 1, ACROSS, x) / (BLOCK * BLOCK);
    for (int y = 0; y < DOWN; y++) {
        float row[ACROSS];
        for (int x = 0; x < ACROSS; x++) row[x] = blurred(across + x, ACROSS, DOWN, y);
        for (int x = 0; x < COLUMNS; x++) {
            const between at = place(x, ACROSS);
            bands[y][x] = row[at.first] + at.share * (row[at.second] - row[at.first]);
        }
    }
}

PN_INLINE float smoothed(float bands[DOWN][COLUMNS], between row, int x)
{
    return bands[row.first][x] + row.share * (bands[row.second][x] - bands[row.first][x]);
}

PN_INLINE void room_learn(pn_room_learn_job *job)
{
    const float *restrict step = job->step, differing_rate = job->differing_rate, rate = job->rate;
    const uint8_t *restrict differs = job->differs, *restrict held = job->held;
    float *restrict room = job->room;
    float changes[DOWN][COLUMNS] = {{0}}, free_cells[DOWN][COLUMNS] = {{0}};
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++) {
            const int i = y * COLUMNS + x;
            const float is_free = !held[i];
            const float change = step[i] * (differs[i] ? differing_rate : rate) * is_free;
            room[i] += change;
            changes[y / BLOCK][x] += change;
            free_cells[y / BLOCK][x] += is_free;
        }
    if (!count_of(held)) return;

    smooth(changes);
    smooth(free_cells);
    for (int y = 0; y < ROWS; y++) {
        const between row = place(y, DOWN);
        for (int x = 0; x < COLUMNS; x++) {
            const float around = smoothed(changes, row, x) / (smoothed(free_cells, row, x) + 1e-3f);
            room[y * COLUMNS + x] += held[y * COLUMNS + x] * around;
        }
    }
}
PN_ON_EVERY_PATH(room_learn)

/* `rows` are where three rows begin, and `columns` three columns. */
static float range_in(const float *values, const int *rows, const int *columns)
{
    float low = values[rows[1] + columns[1]], high = low;
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 3; x++) {
            const float value = values[rows[y] + columns[x]];
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
    return high - low;
}

void pn_room_outline(pn_room_outline_job *job)
{
    const uint8_t *cells = job->cells;
    double in_levels = 0, in_room = 0, in_step = 0, depth = 0;
    int rim = 0, within = 0;
    for (int y = 0; y < ROWS; y++) {
        const int rows[] = {inside(y - 1, ROWS) * COLUMNS, y * COLUMNS,
                            inside(y + 1, ROWS) * COLUMNS};
        uint8_t stacked[COLUMNS], any = 0;
        for (int x = 0; x < COLUMNS; x++) {
            stacked[x] = cells[rows[0] + x] + cells[rows[1] + x] + cells[rows[2] + x];
            any |= stacked[x];
        }
        for (int x = 0; any && x < COLUMNS; x++) {
            const int columns[] = {inside(x - 1, COLUMNS), x, inside(x + 1, COLUMNS)};
            const int near = stacked[columns[0]] + stacked[x] + stacked[columns[2]];
            if (cells[rows[1] + x]) within++, depth += fabsf(job->step[rows[1] + x]);
            if (near == 0 || near == 9) continue;
            rim++;
            in_levels += range_in(job->levels, rows, columns);
            in_room += range_in(job->room, rows, columns);
            in_step += range_in(job->step, rows, columns);
        }
    }
    rim += !rim, within += !within; /* the mean of nothing is 0 */
    job->in_levels = in_levels / rim, job->in_room = in_room / rim, job->in_step = in_step / rim;
    job->depth = depth / within;
}

double pn_room_changed(const float *levels, const float *earlier, const uint8_t *cells,
                       float threshold)
{
    float samples[MOST_SAMPLES];
    const float gain = median(samples, sample(levels, earlier, NULL, CHANGE_EVERY, samples));
    int changed = 0;
    for (int i = 0; i < CELLS; i++)
        changed += cells[i] & (fabsf(levels[i] - earlier[i] - gain) > threshold);
    return changed ? (double)changed / count_of(cells) : 0;
}
