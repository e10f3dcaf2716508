#include <math.h>

#include "deidentify.h"

/* Adds the pixels under one half of a field line, and returns how many there were. */
static int follow(const pn_picture *picture, const pn_saddle *saddle, double x, double y,
                  double direction, int steps, int sum[PN_CHANNELS])
{
    for (int step = 0; step < steps; step++) {
        /* The field (v, u) on the box's own coordinates, stretched back to pixels. Its straight
         * lines are the diagonals, so no line runs along an upright or a lying body. */
        const double dx = (y - saddle->centre_y) / saddle->height * saddle->width;
        const double dy = (x - saddle->centre_x) / saddle->width * saddle->height;
        const double length = sqrt(dx * dx + dy * dy);
        /* The centre has no direction of its own, and must not be left sharp. */
        x += length > 0 ? direction * dx / length : direction;
        y += length > 0 ? direction * dy / length : 0;
        if (!(x >= 0 && y >= 0 && x < picture->width && y < picture->height)) return step;
        const uint8_t *pixel = picture->pixels + ((int)y * picture->width + (int)x) * PN_CHANNELS;
        for (int c = 0; c < PN_CHANNELS; c++) sum[c] += pixel[c];
    }
    return steps;
}

void pn_line_integral(const pn_picture *picture, const pn_saddle *saddle, int half_length,
                      uint8_t *out)
{
    const uint8_t *pixel = picture->pixels;
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++, pixel += PN_CHANNELS) {
            int sum[PN_CHANNELS] = {pixel[0], pixel[1], pixel[2]};
            int count = 1;
            count += follow(picture, saddle, x + 0.5, y + 0.5, 1, half_length, sum);
            count += follow(picture, saddle, x + 0.5, y + 0.5, -1, half_length, sum);
            for (int c = 0; c < PN_CHANNELS; c++) *out++ = (uint8_t)((sum[c] + count / 2) / count);
        }
    }
}
