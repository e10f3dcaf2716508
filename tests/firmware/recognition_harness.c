/* Runs every path of recognition's kernels, from maps to features, in buffers of the exact size. */
#include <math.h>

#include "harness.h"
#include "recognition/recognition.h"

static uint8_t maps[PN_HISTORY_STEPS][PN_GRID_CELLS];

/* By turns: nothing, everything, specks that do not touch, noise, and a block that moves. */
static uint8_t draw(int step, int x, int y)
{
    switch (step % 5) {
    case 0: return 0;
    case 1: return 255;
    case 2: return (x | y) & 1 ? 0 : (uint8_t)(128 + next_random() % 128);
    case 3: return (uint8_t)next_random();
    default: return abs(x - step) < 6 && y > 40 ? 200 : 0;
    }
}

static pn_shape follow(pn_path path, const uint8_t *earlier, const uint8_t *map)
{
    uint8_t *trail = littered(path, PN_GRID_CELLS), cells[PN_GRID_CELLS];
    pn_extend_trail(earlier, map, trail);
    pn_blobs_job *found = littered(path, sizeof *found);
    found->trail = trail, found->aspect = 1.5;
    pn_blobs(path, found);
    digest(path, found->blobs, found->count * sizeof *found->blobs);
    for (int i = 0; i < PN_GRID_CELLS; i++) cells[i] = found->count && found->owners[i] == 1;
    pn_cut_out_job body = {.map = map, .cells = cells, .own = littered(path, PN_GRID_CELLS)};
    pn_cut_out(path, &body);
    digest(path, body.own, PN_GRID_CELLS);
    digest(path, &body.shape, sizeof body.shape);
    free(trail), free(found), free(body.own);
    return body.shape;
}

static void take_hogs(pn_path path, pn_box box)
{
    const uint8_t *const window[] = {maps[0], maps[1], maps[2], maps[3], maps[4], maps[9]};
    const size_t bytes = 3 * PN_HOGS_PER_SLICE * sizeof(float);
    pn_hogs_job job = {window, (const uint8_t[]){1, 3, 2}, 3, box, littered(path, bytes)};
    pn_hogs(path, &job);
    digest(path, job.features, bytes);
    free(job.features);
}

int main(void)
{
    for (int step = 0; step < PN_HISTORY_STEPS; step++)
        for (int i = 0; i < PN_GRID_CELLS; i++) maps[step][i] = draw(step, i % PN_GRID, i / PN_GRID);
    const pn_box boxes[] = {{0, 0, 1, 1}, {0.4, 0.6, 0.41, 0.7}, {-9, -9, 9, 9}, {2, -3, 3, -2}};
    FOR_EACH_PATH(path) {
        pn_course_job course = {.aspect = 1.5};
        course.features = littered(path, PN_COURSE_LENGTH * sizeof(float));
        for (int step = 0; step < PN_HISTORY_STEPS; step++)
            course.shapes[step] = follow(path, maps[step % 2 * (step - 1)], maps[step]);
        if (!pn_course(&course)) return 1;
        /* Logarithms differ in their last bit between systems. */
        for (int i = 0; i < PN_COURSE_LENGTH; i++)
            digest(path, &(long){lrintf(course.features[i] * 100)}, sizeof(long));
        free(course.features);
        for (size_t i = 0; i < sizeof boxes / sizeof *boxes; i++) take_hogs(path, boxes[i]);
    }
    print_digests();
    return 0;
}
