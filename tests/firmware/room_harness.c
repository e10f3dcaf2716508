/* Runs every path of the remembered room's kernels, in buffers of the exact size. */
#include "harness.h"
#include "room.h"

#define LEVELS_BYTES (PN_ROOM_CELLS * sizeof(float))

typedef int shape(int x, int y);
static int nothing(int x, int y) { return x + y < 0; }
static int everything(int x, int y) { return x + y >= 0; }
static int corners(int x, int y) { return (x < 9 || x > 120) && (y < 9 || y > 90); }
static int every_sample(int x, int y) { return x % 3 == 0 && y % 3 == 0; }

static void run(pn_path path, const float *levels, const float *before, const uint8_t *cells)
{
    float *room = memcpy(malloc(LEVELS_BYTES), before, LEVELS_BYTES);
    pn_room_compare_job seen = {.levels = levels, .taken = cells, .margin = 5, .least = 0.13,
                                .most = 0.26, .room = room, .step = littered(path, LEVELS_BYTES),
                                .differs = littered(path, PN_ROOM_CELLS)};
    pn_room_compare(path, &seen);
    pn_room_outline_job rim = {.cells = cells, .levels = levels, .room = room, .step = seen.step};
    pn_room_outline(&rim);
    pn_room_learn(path, &(pn_room_learn_job){seen.step, seen.differs, cells, 0.25f, 0.07f, room});

    const double figures[] = {seen.gain, seen.threshold, seen.differing, seen.differing_free,
                              rim.in_levels, rim.in_room, rim.in_step, rim.depth,
                              pn_room_changed(levels, before, cells, 0.13f)};
    digest(path, figures, sizeof figures);
    digest(path, room, LEVELS_BYTES);
    digest(path, seen.differs, PN_ROOM_CELLS);
    free(room), free(seen.step), free(seen.differs);
}

int main(void)
{
    static float levels[PN_ROOM_CELLS], room[PN_ROOM_CELLS];
    static uint8_t cells[PN_ROOM_CELLS];
    shape *const shapes[] = {nothing, everything, corners, every_sample};
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++)
        for (int noise = 1; noise < 200; noise *= 12) {
            for (int i = 0; i < PN_ROOM_CELLS; i++) {
                cells[i] = (uint8_t)shapes[s](i % PN_ROOM_COLUMNS, i / PN_ROOM_COLUMNS);
                room[i] = 3 + next_random() % 256 / 128.0f;
                levels[i] = room[i] + next_random() % noise / 128.0f + cells[i] * 0.5f;
            }
            FOR_EACH_PATH(path) run(path, levels, room, cells);
        }
    print_digests();
    return 0;
}
