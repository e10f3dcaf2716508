/* Runs every path of the live profile's kernels, from frames to maps, in buffers of the exact size. */
#include "harness.h"
#include "salience.h"

#define BITS_BYTES (PN_GRID_CELLS * sizeof(float))

typedef struct {
    int level, texture, noise; /* of the room */
    int dark_rows;             /* a black bar at the top */
    int top, bottom;           /* the rows in which something moves */
    int slack;                 /* how far the light may have changed a pixel */
} scene;

static const scene scenes[] = {
    {0, 0, 0, 0, 0, 0, 0},         {255, 0, 0, 0, 0, 256, 0},   {128, 255, 255, 0, 0, 0, 0},
    {100, 30, 2, 0, 0, 1, 0},      {100, 30, 2, 0, 255, 256, 0}, {100, 5, 0, 48, 101, 142, 0},
    {10, 8, 6, 0, 3, 8, 0},        {90, 60, 9, 176, 200, 252, 4}, {90, 60, 1, 208, 0, 256, 40},
};

static uint8_t clamped(int value) { return (uint8_t)(value < 0 ? 0 : value > 255 ? 255 : value); }
static int spread(int most) { return (int)(next_random() % (2 * most + 1)) - most; }

static void draw(const scene *s, uint8_t *current, uint8_t *lowest, uint8_t *highest)
{
    for (int i = 0; i < PN_FRAME_PIXELS; i++) {
        const int x = i % PN_SIZE, y = i / PN_SIZE;
        const int room = y < s->dark_rows ? 0 : s->level + spread(s->texture * x / PN_SIZE);
        const int moves = y >= s->top && y < s->bottom && (x < 20 || x > 240);
        current[i] = clamped(room + spread(moves ? 255 : s->noise));
        lowest[i] = clamped(room - s->slack);
        highest[i] = clamped(room + s->slack);
    }
}

static void run(pn_path path, pn_change change, float gain, float *floor)
{
    pn_brightness_job light = {change.current, littered(path, PN_COARSE_CELLS), 0, 0};
    pn_brightness_job earlier = {change.lowest, littered(path, PN_COARSE_CELLS), 0, 0};
    pn_brightness(path, &light);
    pn_brightness(path, &earlier);
    pn_background_job back = {change, light.coarse, 0, 0};
    pn_background(path, &back);
    pn_motion_job motion = {change, 4 * back.noise, back.shake, gain,
                            littered(path, sizeof(pn_motion_scratch)), littered(path, BITS_BYTES)};
    pn_motion(path, &motion);
    pn_above_floor_job above = {motion.bits, 0.016f, floor, littered(path, BITS_BYTES),
                                littered(path, PN_GRID_CELLS), 1};
    pn_above_floor(path, &above);
    pn_soften_job soften = {above.fine, littered(path, PN_GRID_CELLS)};
    pn_soften(path, &soften);

    float logarithms[256];
    for (int i = 0; i < 256; i++) logarithms[i] = i / (i + 50.0f);
    const float figures[] = {light.bright, pn_light_changed(earlier.coarse, light.coarse),
                             back.noise, back.shake, light.contrast,
                             pn_strong_steps(earlier.coarse, light.coarse, logarithms, 0.01f)};
    digest(path, figures, sizeof figures);
    digest(path, light.coarse, PN_COARSE_CELLS);
    digest(path, above.excess, BITS_BYTES);
    digest(path, above.fine, PN_GRID_CELLS);
    digest(path, soften.shown, PN_GRID_CELLS);
    free(light.coarse), free(earlier.coarse), free(motion.scratch), free(motion.bits);
    free(above.excess), free(above.fine), free(soften.shown);
}

static void resize(int width, int height, int doubled)
{
    const int bytes = width * height * (doubled ? 4 : 1);
    uint8_t *luma = malloc(bytes);
    for (int i = 0; i < bytes; i++) luma[i] = clamped(128 + spread(200));
    FOR_EACH_PATH(path) {
        const pn_resize_job job = {luma, width, height, littered(path, PN_FRAME_PIXELS), doubled};
        pn_resize(path, &job);
        digest(path, job.frame, PN_FRAME_PIXELS);
        free(job.frame);
    }
    free(luma);
}

int main(void)
{
    static uint8_t current[PN_FRAME_PIXELS], lowest[PN_FRAME_PIXELS], highest[PN_FRAME_PIXELS];
    static float floors[PN_PATH_COUNT][PN_GRID_CELLS];
    const float gains[] = {1.5f, 0, PN_LARGEST_FACTOR};
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
        draw(scenes + i, current, lowest, highest);
        for (size_t g = 0; g < sizeof gains / sizeof *gains; g++)
            FOR_EACH_PATH(path) run(path, (pn_change){current, lowest, highest}, gains[g], floors[path]);
    }
    for (int doubled = 0; doubled < 2; doubled++) {
        resize(1, PN_LARGEST_SIDE, doubled), resize(PN_LARGEST_SIDE, 1, doubled);
        resize(320, 240, doubled), resize(255, 257, doubled);
    }
    print_digests();
    return 0;
}
