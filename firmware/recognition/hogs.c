/* Space-time HOG-S: gradient histograms of slices of salience, all cut by one box. */
#include <math.h>
#include <string.h>

#include "recognition.h"

#define DIAGONAL 0.70710678f /* the cosine of one bin's width */

enum { CELLS = PN_CELLS * PN_CELLS, TONES = PN_TONE_CELLS * PN_TONE_CELLS };

static const float cosines[PN_BINS] = {1, DIAGONAL, 0, -DIAGONAL, -1, -DIAGONAL, 0, DIAGONAL};
static const float sines[PN_BINS] = {0, DIAGONAL, 1, DIAGONAL, 0, -DIAGONAL, -1, -DIAGONAL};

/* Plain loops would keep their running sums in memory. */
typedef float four __attribute__((vector_size(16), aligned(4), may_alias));

/* Triangular filters from one line of samples to another. */
typedef struct {
    float weights[PN_GRID][PN_CROP];  /* by input and output */
    int first[PN_CROP], end[PN_CROP]; /* the inputs of each output */
} resampler;

static int within(double place, int count)
{
    return place > 0 ? place < count ? (int)place : count : 0;
}

/* `start` and `stop` are fractions of the line. What lies outside it counts as still. */
static void prepare(resampler *to, double start, double stop, int inputs, int outputs)
{
    const double pitch = (stop - start) * inputs / outputs, width = pitch > 1 ? pitch : 1;
    memset(to->weights, 0, inputs * sizeof *to->weights);
    for (int out = 0; out < outputs; out++) {
        const double centre = start * inputs + (out + 0.5) * pitch - 0.5;
        to->first[out] = within(centre - width + 1, inputs);
        to->end[out] = within(centre + width + 1, inputs);
        for (int in = to->first[out]; in < to->end[out]; in++) {
            const double weight = 1 - fabs(in - centre) / width;
            to->weights[in][out] = weight > 0 ? (float)(weight / width) : 0;
        }
    }
}

/* From a square of `inputs` a side to one of `outputs`. Reads only the rows that `down` uses. */
PN_INLINE void resample(const float *from, int inputs, const resampler *down,
                        const resampler *across, int outputs, float *restrict to)
{
    float lines[PN_CROP][PN_GRID];
    for (int y = 0; y < outputs; y++) {
        four sums[PN_GRID / 4];
        for (int i = 0; i < inputs / 4; i++) sums[i] = (four){0};
        for (int in = down->first[y]; in < down->end[y]; in++)
            for (int i = 0; i < inputs / 4; i++)
                sums[i] += down->weights[in][y] * ((const four *)(from + in * inputs))[i];
        for (int i = 0; i < inputs / 4; i++) ((four *)lines[y])[i] = sums[i];
    }
    for (int x = 0; x < outputs; x++)
        for (int y = 0; y < outputs; y += 4) {
            four sums = {0};
            for (int in = across->first[x]; in < across->end[x]; in++)
                sums += across->weights[in][x] *
                        (four){lines[y][in], lines[y + 1][in], lines[y + 2][in], lines[y + 3][in]};
            for (int i = 0; i < 4; i++) to[(y + i) * outputs + x] = sums[i];
        }
}

/* Fills cells `first` to `end` of the slice, and tells whether anything moves there. */
PN_INLINE int average(const uint8_t *const *maps, int count, int first, int end, float *slice)
{
    uint16_t sums[PN_GRID_CELLS], any = 0;
    for (int i = first; i < end; i++) sums[i] = 0;
    for (int map = 0; map < count; map++)
        for (int i = first; i < end; i++) sums[i] += maps[map][i];
    for (int i = first; i < end; i++) any |= sums[i], slice[i] = sums[i] * (1.0f / count);
    return any != 0;
}

/* Each direction takes what of the gradient lies within one bin of it. */
PN_INLINE void vote(const float *crop, const resampler *pool, float *histograms, int bin_stride)
{
    float padded[PN_CROP + 2][PN_CROP + 2] = {{0}};
    float dx[PN_CROP * PN_CROP], dy[PN_CROP * PN_CROP], least[PN_CROP * PN_CROP];
    for (int y = 0; y < PN_CROP; y++)
        memcpy(&padded[y + 1][1], crop + y * PN_CROP, PN_CROP * sizeof *crop);
    for (int y = 0; y < PN_CROP; y++)
        for (int x = 0; x < PN_CROP; x++) {
            dx[y * PN_CROP + x] = padded[y + 1][x + 2] - padded[y + 1][x];
            dy[y * PN_CROP + x] = padded[y + 2][x + 1] - padded[y][x + 1];
        }
    for (int i = 0; i < PN_CROP * PN_CROP; i++)
        least[i] = DIAGONAL * sqrtf(dx[i] * dx[i] + dy[i] * dy[i]);

    for (int bin = 0; bin < PN_BINS; bin++) {
        float votes[PN_CROP * PN_CROP];
        for (int i = 0; i < PN_CROP * PN_CROP; i++) {
            const float share = cosines[bin] * dx[i] + sines[bin] * dy[i] - least[i];
            votes[i] = share > 0 ? share : 0;
        }
        resample(votes, PN_CROP, pool, pool, PN_CELLS, histograms + bin * bin_stride);
    }
}

/* Scales to sum 1 and takes the square root, so that overall contrast does not count. */
PN_INLINE void hellinger(float *values, int count)
{
    double sum = 1e-9;
    for (int i = 0; i < count; i++) sum += values[i];
    for (int i = 0; i < count; i++) values[i] = sqrtf(values[i] / (float)sum);
}

PN_INLINE void hogs(pn_hogs_job *job)
{
    resampler down, across, to_cells, to_tones;
    prepare(&down, job->box.top, job->box.bottom, PN_GRID, PN_CROP);
    prepare(&across, job->box.left, job->box.right, PN_GRID, PN_CROP);
    prepare(&to_cells, 0, 1, PN_CROP, PN_CELLS);
    prepare(&to_tones, 0, 1, PN_CROP, PN_TONE_CELLS);
    const int first = down.first[0] * PN_GRID, end = down.end[PN_CROP - 1] * PN_GRID;

    float *histograms = job->features, *tones = histograms + PN_BINS * job->slices * CELLS;
    memset(job->features, 0, job->slices * PN_HOGS_PER_SLICE * sizeof *job->features);
    const uint8_t *const *maps = job->maps;
    for (int i = 0; i < job->slices; maps += job->slice_lengths[i++]) {
        float slice[PN_GRID_CELLS], crop[PN_CROP * PN_CROP];
        if (!average(maps, job->slice_lengths[i], first, end, slice)) continue;
        resample(slice, PN_GRID, &down, &across, PN_CROP, crop);
        vote(crop, &to_cells, histograms + i * CELLS, job->slices * CELLS);
        resample(crop, PN_CROP, &to_tones, &to_tones, PN_TONE_CELLS, tones + i * TONES);
    }
    hellinger(histograms, PN_BINS * job->slices * CELLS);
    hellinger(tones, job->slices * TONES);
}
PN_ON_EVERY_PATH(hogs)
