#include <stdlib.h>
#include <string.h>

#include "deidentify.h"

/* For each corner and bin: the pixels above and to the left that fall in that bin or a lower one.
 * Between such cumulative histograms, the earth mover's distance is the sum of differences. */
static void integrate(const uint8_t *grey, int width, int height, int32_t *table)
{
    const int stride = (width + 1) * PN_BINS;
    memset(table, 0, PN_VOTE_SCRATCH(width, height) * sizeof *table);
    for (int y = 0; y < height; y++) {
        int32_t row[PN_BINS] = {0};
        for (int x = 0; x < width; x++) {
            const int own = *grey++ / (256 / PN_BINS);
            int32_t *corner = table + (y + 1) * stride + (x + 1) * PN_BINS;
            for (int bin = 0; bin < PN_BINS; bin++) {
                row[bin] += bin >= own;
                corner[bin] = corner[bin - stride] + row[bin];
            }
        }
    }
}

static void histogram(const int32_t *table, int table_width, int x, int y, int width, int height,
                      int32_t out[PN_BINS])
{
    const int stride = (table_width + 1) * PN_BINS;
    const int32_t *top = table + y * stride + x * PN_BINS, *bottom = top + height * stride;
    for (int bin = 0; bin < PN_BINS; bin++)
        out[bin] = bottom[width * PN_BINS + bin] - bottom[bin] - top[width * PN_BINS + bin] + top[bin];
}

static void insert_sorted(int32_t *sorted, int count, int32_t value)
{
    for (; count > 0 && sorted[count - 1] > value; count--) sorted[count] = sorted[count - 1];
    sorted[count] = value;
}

void pn_patch_votes(const pn_vote_job *job)
{
    const int width = job->person_width / PN_PATCH_COLUMNS;
    const int height = job->person_height / PN_PATCH_ROWS;
    int32_t *area = job->scratch;
    int32_t *person = area + PN_VOTE_SCRATCH(job->area_width, job->area_height);
    int32_t wanted[PN_PATCHES][PN_BINS];
    float *vote = job->votes;

    integrate(job->area, job->area_width, job->area_height, area);
    integrate(job->person, job->person_width, job->person_height, person);
    for (int p = 0; p < PN_PATCHES; p++)
        histogram(person, job->person_width, p % PN_PATCH_COLUMNS * width,
                  p / PN_PATCH_COLUMNS * height, width, height, wanted[p]);

    for (int y = 0; y <= job->area_height - job->person_height; y++) {
        for (int x = 0; x <= job->area_width - job->person_width; x++) {
            int32_t distances[PN_PATCHES];
            for (int p = 0; p < PN_PATCHES; p++) {
                int32_t found[PN_BINS], distance = 0;
                histogram(area, job->area_width, x + p % PN_PATCH_COLUMNS * width,
                          y + p / PN_PATCH_COLUMNS * height, width, height, found);
                for (int bin = 0; bin < PN_BINS; bin++) distance += abs(found[bin] - wanted[p][bin]);
                insert_sorted(distances, p, distance);
            }
            *vote++ = (float)distances[PN_PATCHES / 2] / (float)(width * height);
        }
    }
}
