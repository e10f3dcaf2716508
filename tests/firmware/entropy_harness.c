/* Runs every path of this processor on random and extreme frames, in buffers of the exact size.
 * Prints a digest for each path, and fails at the first frame on which two paths differ. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "entropy.h"

typedef enum { NOISE, EXTREMES, RISE, FALL, CHEQUER, STILL, SPARSE, AT_THRESHOLDS, KINDS } kind;

static const char *const path_names[PN_PATH_COUNT] = {"portable", "avx2", "neon"};
static uint64_t digests[PN_PATH_COUNT];

static uint32_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 33);
}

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

static int paths_agree(kind what, int width, int height)
{
    const size_t pixels = (size_t)width * height, bytes = pixels * sizeof(uint16_t);
    const size_t scratch_bytes = PN_ENTROPY_SCRATCH(width) * sizeof(int32_t);
    uint8_t *previous = malloc(pixels), *current = malloc(pixels);
    uint16_t *expected = malloc(bytes), *entropy = malloc(bytes);
    int32_t *scratch = malloc(scratch_bytes);
    const pn_entropy_job job = {previous, current, entropy, scratch, width, height};
    int agree = 1;

    for (size_t i = 0; i < pixels; i++) draw(what, i % width, i / width, previous + i, current + i);
    for (pn_path path = PN_PORTABLE; path < PN_PATH_COUNT; path++) {
        if (!pn_path_available(path)) continue;
        /* Different litter for each path shows up any read of what was never written. */
        memset(scratch, 0x5a + path, scratch_bytes);
        memset(entropy, 0xa5 + path, bytes);
        pn_weighted_entropy(path, &job);
        if (path == PN_PORTABLE) memcpy(expected, entropy, bytes);
        if (memcmp(expected, entropy, bytes)) {
            fprintf(stderr, "%s differs: kind %d, %dx%d\n", path_names[path], what, width, height);
            agree = 0;
        }
        for (size_t i = 0; i < pixels; i++)
            digests[path] = (digests[path] ^ entropy[i]) * 1099511628211u;
    }
    free(previous), free(current), free(expected), free(entropy), free(scratch);
    return agree;
}

int main(void)
{
    for (kind what = NOISE; what < KINDS; what++) {
        for (int width = 1; width <= 35; width++)
            for (int height = 1; height <= 4; height++)
                if (!paths_agree(what, width, height)) return 1;
        if (!paths_agree(what, 256, 256)) return 1;
    }
    for (pn_path path = PN_PORTABLE; path < PN_PATH_COUNT; path++)
        if (pn_path_available(path)) printf("%s %" PRIx64 "\n", path_names[path], digests[path]);
    return 0;
}
