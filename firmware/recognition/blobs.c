/* Groups recent motion into blobs, about one for each moving body. */
#include <math.h>
#include <string.h>

#include "recognition.h"

#define TRAIL_FADE 0.72f
#define LEAST_MASS 0.25
/* Head and feet often show without the trunk, so parts may lie further apart one above the other.
 */
#define GAP_ACROSS 0.06
#define GAP_DOWN 0.4

enum {
    FAINTEST = 34,
    /* Below a quarter of the strongest motion within NEARBY cells lie shadows and reflections. */
    FAINT_SHIFT = 2,
    NEARBY = 12,
};

/* Cells that touch, at least at a corner: a stretch of the list of all moving cells. */
typedef struct {
    int start, end;
    int32_t energy;
    int left, top, right, bottom; /* all inclusive */
} part;

void pn_extend_trail(const uint8_t *earlier, const uint8_t *map, uint8_t *restrict trail)
{
    for (int i = 0; i < PN_GRID_CELLS; i++)
        trail[i] = larger(map[i], (uint8_t)(earlier[i] * TRAIL_FADE));
}

PN_INLINE void mark_moving(const uint8_t *trail, uint8_t *restrict moving)
{
    uint8_t across[PN_GRID + 2 * NEARBY][PN_GRID] = {{0}};
    for (int y = 0; y < PN_GRID; y++) {
        uint8_t padded[PN_GRID + 2 * NEARBY] = {0};
        memcpy(padded + NEARBY, trail + y * PN_GRID, PN_GRID);
        for (int i = 0; i <= 2 * NEARBY; i++)
            for (int x = 0; x < PN_GRID; x++)
                across[NEARBY + y][x] = larger(across[NEARBY + y][x], padded[x + i]);
    }
    for (int y = 0; y < PN_GRID; y++) {
        uint8_t strongest[PN_GRID] = {0};
        for (int i = 0; i <= 2 * NEARBY; i++)
            for (int x = 0; x < PN_GRID; x++) strongest[x] = larger(strongest[x], across[y + i][x]);
        for (int x = 0; x < PN_GRID; x++) {
            const uint8_t limit = (uint8_t)rounded_mean(strongest[x], FAINT_SHIFT);
            moving[y * PN_GRID + x] = trail[y * PN_GRID + x] > larger(limit, FAINTEST);
        }
    }
}

/* Takes the part round `seed` out of `moving`, and lists its cells from `start` on. */
static part take_part(const uint8_t *trail, uint8_t *moving, int seed, uint16_t *cells, int start)
{
    part found = {start, start + 1, 0, PN_GRID, PN_GRID, 0, 0};
    cells[start] = (uint16_t)seed, moving[seed] = 0;
    for (int next = start; next < found.end; next++) {
        const int cell = cells[next], x = cell % PN_GRID, y = cell / PN_GRID;
        found.energy += trail[cell] * trail[cell];
        found.left = smaller(found.left, x), found.right = larger(found.right, x);
        found.top = smaller(found.top, y), found.bottom = larger(found.bottom, y);
        for (int row = beyond(y, 1); row <= smaller(y + 1, PN_GRID - 1); row++)
            for (int column = beyond(x, 1); column <= smaller(x + 1, PN_GRID - 1); column++) {
                const int neighbour = row * PN_GRID + column;
                if (moving[neighbour])
                    cells[found.end++] = (uint16_t)neighbour, moving[neighbour] = 0;
            }
    }
    return found;
}

/* Lists the heaviest parts, heaviest first, and counts them. */
static int find_parts(const uint8_t *trail, uint8_t *moving, uint16_t *cells, part *parts)
{
    int count = 0, listed = 0;
    for (const uint8_t *seed = moving; (seed = memchr(seed, 1, moving + PN_GRID_CELLS - seed));) {
        const part found = take_part(trail, moving, (int)(seed - moving), cells, listed);
        listed = found.end;
        int place = count;
        for (; place && parts[place - 1].energy < found.energy; place--)
            parts[place] = parts[place - 1];
        parts[place] = found;
        count += count < PN_MOST_PARTS;
    }
    return count;
}

static int same_body(pn_box a, pn_box b, double aspect)
{
    const double height = fmax(a.bottom - a.top, b.bottom - b.top);
    const double width = fmax(a.right - a.left, b.right - b.left) * aspect,
                 size = fmax(height, width);
    const double across = (fmax(a.left, b.left) - fmin(a.right, b.right)) * aspect;
    const double down = fmax(a.top, b.top) - fmin(a.bottom, b.bottom);
    const int lying = width > 1.3 * height && down < 0;
    return across < (lying ? GAP_DOWN : GAP_ACROSS) * size && down < GAP_DOWN * size;
}

/* Adds the part to the first blob that it fits, or to a new one. Returns which. */
static int join(pn_blobs_job *job, const part *each)
{
    const double cell = 1.0 / PN_GRID;
    const pn_box box = {each->left * cell, each->top * cell, (each->right + 1) * cell,
                        (each->bottom + 1) * cell};
    int index = 0;
    while (index < job->count && !same_body(job->blobs[index].box, box, job->aspect)) index++;
    pn_blob *blob = job->blobs + index;
    if (index == job->count) *blob = (pn_blob){box, 0}, job->count++;
    blob->box = (pn_box){fmin(blob->box.left, box.left), fmin(blob->box.top, box.top),
                         fmax(blob->box.right, box.right), fmax(blob->box.bottom, box.bottom)};
    blob->mass += each->energy / (255.0 * 255);
    return index;
}

static void group(pn_blobs_job *job, uint8_t *moving)
{
    uint16_t cells[PN_GRID_CELLS];
    part parts[PN_MOST_PARTS + 1]; /* the last takes what drops off the list */
    const int count = find_parts(job->trail, moving, cells, parts);
    int blob_of[PN_MOST_PARTS], numbers[PN_MOST_PARTS], kept = 0;
    for (int i = 0; i < count; i++) blob_of[i] = join(job, parts + i);
    for (int i = 0; i < job->count; i++) {
        numbers[i] = job->blobs[i].mass >= LEAST_MASS ? ++kept : 0;
        if (numbers[i]) job->blobs[kept - 1] = job->blobs[i];
    }
    job->count = kept;
    memset(job->owners, 0, PN_GRID_CELLS);
    for (int i = 0; i < count; i++)
        for (int at = parts[i].start; at < parts[i].end; at++)
            job->owners[cells[at]] = (uint8_t)numbers[blob_of[i]];
}

PN_INLINE void blobs(pn_blobs_job *job)
{
    uint8_t strongest = 0, moving[PN_GRID_CELLS];
    for (int i = 0; i < PN_GRID_CELLS; i++) strongest = larger(strongest, job->trail[i]);
    job->count = 0;
    if (strongest <= FAINTEST) return;
    mark_moving(job->trail, moving);
    group(job, moving);
}
PN_ON_EVERY_PATH(blobs)
