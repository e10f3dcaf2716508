#include "deidentify.h"

static int clamp(int value, int size) { return value < 0 ? 0 : value < size ? value : size - 1; }

void pn_random_low_pass(const pn_picture *picture, const uint8_t *pool, int pool_size,
                        const uint8_t *choices, uint8_t *out)
{
    const int reach = PN_KERNEL_SIDE / 2;
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            const uint8_t *tap = pool + (*choices++ % pool_size) * PN_KERNEL_TAPS;
            int sum[PN_CHANNELS] = {128, 128, 128};
            for (int dy = -reach; dy <= reach; dy++) {
                const int row = clamp(y + dy, picture->height) * picture->width;
                for (int dx = -reach; dx <= reach; dx++, tap++) {
                    const uint8_t *pixel =
                        picture->pixels + (row + clamp(x + dx, picture->width)) * PN_CHANNELS;
                    for (int c = 0; c < PN_CHANNELS; c++) sum[c] += *tap * pixel[c];
                }
            }
            for (int c = 0; c < PN_CHANNELS; c++) *out++ = (uint8_t)(sum[c] >> 8);
        }
    }
}
