/* A coarse picture of the light in the room. */
#include <math.h>

#include "pixels.h"

enum {
    CELL = PN_SIZE / PN_COARSE,
    BRIGHT_CELLS = 50, /* a lamp in view is smaller than this */
    DARK_OFFSET = 8,   /* keeps the ratio of two dark cells steady */
};
#define NOTICEABLE_RATIO 1.0151131f /* a step of 0.015 in the natural logarithm */
#define WIDESPREAD_SHARE 0.12f

PN_INLINE void brightness(pn_brightness_job *job)
{
    int32_t means[PN_COARSE_CELLS];
    for (int row = 0; row < PN_COARSE; row++) {
        const uint8_t *band = job->frame + row * CELL * PN_SIZE;
        uint16_t columns[PN_SIZE] = {0};
        for (int y = 0; y < CELL; y++)
            for (int x = 0; x < PN_SIZE; x++) columns[x] += band[y * PN_SIZE + x];
        for (int cell = 0; cell < PN_COARSE; cell++) {
            uint16_t sum = 0;
            for (int x = 0; x < CELL; x++) sum += columns[cell * CELL + x];
            means[row * PN_COARSE + cell] = rounded_mean(sum, 6);
        }
    }
    uint8_t *coarse = job->coarse;
    for (int i = 0; i < PN_COARSE_CELLS; i++) coarse[i] = (uint8_t)means[i];
    job->bright = ranked(means, PN_COARSE_CELLS, PN_COARSE_CELLS - BRIGHT_CELLS, 8);

    int32_t sum = 0, squares = 0;
    for (int i = 0; i < PN_COARSE_CELLS; i++) sum += means[i], squares += means[i] * means[i];
    const double mean = (double)sum / PN_COARSE_CELLS;
    job->contrast = sqrt((double)squares / PN_COARSE_CELLS - mean * mean);
}
PN_ON_EVERY_PATH(brightness)

int pn_light_changed(const uint8_t *previous_coarse, const uint8_t *current_coarse)
{
    int brighter = 0, darker = 0;
    for (int i = 0; i < PN_COARSE_CELLS; i++) {
        const float before = previous_coarse[i] + DARK_OFFSET, now = current_coarse[i] + DARK_OFFSET;
        brighter += now > NOTICEABLE_RATIO * before;
        darker += before > NOTICEABLE_RATIO * now;
    }
    return (brighter > darker ? brighter : darker) >= WIDESPREAD_SHARE * PN_COARSE_CELLS;
}

int pn_strong_steps(const uint8_t *previous_coarse, const uint8_t *current_coarse,
                    const float *logarithms, float step)
{
    int count = 0;
    for (int i = 0; i < PN_COARSE_CELLS; i++)
        count += fabsf(logarithms[current_coarse[i]] - logarithms[previous_coarse[i]]) > step;
    return count;
}
