/* Runs each kernel on black, white and random pictures of awkward sizes, and prints a digest.
 * Every buffer has its exact size, so that the sanitizers see any step outside it. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "deidentify.h"

enum fill { BLACK, WHITE, RANDOM, FILLS };

static uint64_t digest = 1;

static uint8_t *filled(size_t bytes, enum fill fill)
{
    static uint32_t state = 1;
    uint8_t *buffer = malloc(bytes);
    for (size_t i = 0; i < bytes; i++) {
        state = state * 1664525u + 1013904223u;
        buffer[i] = fill == RANDOM ? state >> 24 : fill == WHITE ? 255 : 0;
    }
    return buffer;
}

static void absorb(const void *output, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        digest = (digest ^ ((const uint8_t *)output)[i]) * 1099511628211u;
}

static void transform(int width, int height, enum fill fill)
{
    const size_t count = (size_t)width * height, bytes = count * PN_CHANNELS;
    uint8_t *pixels = filled(bytes, fill), *choices = filled(count, fill), *out = malloc(bytes);
    const pn_picture picture = {pixels, width, height};
    const pn_saddle saddles[] = {
        {width / 2.0, height / 2.0, width, height},
        {0.5, 0.5, 1, 1},
        {-1e6, 1e6, 1e-300, 1e300},
    };
    for (size_t i = 0; i < sizeof saddles / sizeof *saddles; i++) {
        pn_line_integral(&picture, &saddles[i], 40, out);
        absorb(out, bytes);
    }

    uint8_t *pool = filled(3 * PN_KERNEL_TAPS, fill);
    pn_random_low_pass(&picture, pool, 3, choices, out);
    absorb(out, bytes);

    const pn_gaussian grey = {{128, 128, 128}, {{0.1f, 0, 0}, {0, 0.1f, 0}, {0, 0, 0.1f}}, 2};
    float *distances = malloc(count * sizeof *distances);
    pn_mixture_distance(pixels, count, &grey, 1, distances);
    absorb(distances, count * sizeof *distances);
    free(pixels), free(choices), free(out), free(pool), free(distances);
}

static void vote(int columns, int rows, enum fill fill)
{
    const int width = 2 * PN_PATCH_COLUMNS, height = PN_PATCH_ROWS;
    const int area_width = width + columns - 1, area_height = height + rows - 1;
    uint8_t *person = filled(width * height, RANDOM), *area = filled(area_width * area_height, fill);
    const size_t cells = PN_VOTE_SCRATCH(area_width, area_height) + PN_VOTE_SCRATCH(width, height);
    const size_t vote_bytes = sizeof(float) * columns * rows;
    const pn_vote_job job = {
        person, area, width, height, area_width, area_height,
        malloc(cells * sizeof(int32_t)), malloc(vote_bytes),
    };
    pn_patch_votes(&job);
    absorb(job.votes, vote_bytes);
    free(person), free(area), free(job.scratch), free(job.votes);
}

int main(void)
{
    const int sides[] = {1, 2, 5, 33};
    for (enum fill fill = BLACK; fill < FILLS; fill++) {
        for (int i = 0; i < 16; i++) {
            transform(sides[i % 4], sides[i / 4], fill);
            vote(sides[i % 4], sides[i / 4], fill);
        }
    }
    printf("%" PRIx64 "\n", digest);
}
