/* Runs every path of the entropy kernel on random and extreme frames, in buffers of the exact size. */
#include "entropy.h"
#include "harness.h"

typedef enum { NOISE, EXTREMES, RISE, FALL, CHEQUER, STILL, SPARSE, AT_THRESHOLDS, KINDS } kind;

static void draw(kind what, int x, int y, uint8_t *previous, uint8_t *current)
{
    const uint32_t r = next_random();
    int before = r & 255, after = before;
    switch (what) {
    case NOISE: after = r >> 8 & 255; break;
    case EXTREMES: before = r & 1 ? 255 : 0, after = r & 2 ? 255 : 0; break;
    case RISE: before = 0, after = 255; break;
    case FALL: before = 255, after = 0; break;
    case CHEQUER: before = (x + y) & 1 ? 255 : 0, after = 255 - before; break;
    case SPARSE: after = (r >> 8) % 40 ? before : (int)(r >> 16 & 255); break;
    case AT_THRESHOLDS: before = 0, after = (2 << r % 7) + (int)(r >> 8) % 3 - 1; break;
    default: break;
    }
    *previous = (uint8_t)before;
    *current = (uint8_t)after;
}

static void run(kind what, int width, int height)
{
    const size_t pixels = (size_t)width * height, bytes = pixels * sizeof(uint16_t);
    uint8_t *previous = malloc(pixels), *current = malloc(pixels);
    for (size_t i = 0; i < pixels; i++) draw(what, i % width, i / width, previous + i, current + i);
    FOR_EACH_PATH(path) {
        const pn_entropy_job job = {previous, current, littered(path, bytes),
                                    littered(path, PN_ENTROPY_SCRATCH(width) * sizeof(int32_t)),
                                    width, height};
        pn_weighted_entropy(path, &job);
        digest(path, job.entropy, bytes);
        free(job.entropy), free(job.scratch);
    }
    free(previous), free(current);
}

int main(void)
{
    for (kind what = NOISE; what < KINDS; what++) {
        for (int width = 1; width <= 35; width++)
            for (int height = 1; height <= 4; height++) run(what, width, height);
        run(what, 256, 256);
    }
    print_digests();
    return 0;
}
