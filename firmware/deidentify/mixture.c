#include <float.h>

#include "deidentify.h"

void pn_mixture_distance(const uint8_t *colours, size_t count, const pn_gaussian *components,
                         int component_count, float *out)
{
    for (size_t i = 0; i < count; i++, colours += PN_CHANNELS) {
        float nearest = FLT_MAX;
        for (const pn_gaussian *g = components; g < components + component_count; g++) {
            const float a = colours[0] - g->mean[0];
            const float b = colours[1] - g->mean[1];
            const float c = colours[2] - g->mean[2];
            const float squares = g->precision[0][0] * a * a + g->precision[1][1] * b * b +
                                  g->precision[2][2] * c * c;
            const float products = g->precision[0][1] * a * b + g->precision[0][2] * a * c +
                                   g->precision[1][2] * b * c;
            const float distance = g->offset + squares / 2 + products;
            nearest = distance < nearest ? distance : nearest;
        }
        out[i] = nearest;
    }
}
