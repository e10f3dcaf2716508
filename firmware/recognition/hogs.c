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
enum { FOURS = PN_BINS / 4 }; /* in the votes of one pixel */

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
    float columns[PN_GRID][PN_CROP];
    for (int in = across->first[0]; in < across->end[outputs - 1]; in++)
        for (int y = 0; y < outputs; y++) columns[in][y] = lines[y][in];
    for (int x = 0; x < outputs; x++) {
        four sums[PN_CROP / 4];
        for (int i = 0; i < outputs / 4; i++) sums[i] = (four){0};
        for (int in = across->first[x]; in < across->end[x]; in++)
            for (int i = 0; i < outputs / 4; i++)
                sums[i] += across->weights[in][x] * ((const four *)columns[in])[i];
        for (int y = 0; y < outputs; y++) to[y * outputs + x] = sums[y / 4][y % 4];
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

/* Each direction takes what of the gradient lies within one bin of it. A pixel's votes lie side by
 * side, so that all directions are pooled at once. */
PN_INLINE void vote(const float *crop, const resampler *pool, float *histograms, int bin_stride)
{
    float padded[PN_CROP + 2][PN_CROP + 2] = {{0}};
    for (int y = 0; y < PN_CROP; y++)
        memcpy(&padded[y + 1][1], crop + y * PN_CROP, PN_CROP * sizeof *crop);

    float lines[PN_CELLS][PN_CROP * PN_BINS] = {{0}};
    for (int y = 0; y < PN_CROP; y++) {
        float dx[PN_CROP], dy[PN_CROP], least[PN_CROP], votes[PN_CROP * PN_BINS];
        int any = 0;
        for (int x = 0; x < PN_CROP; x++) {
            dx[x] = padded[y + 1][x + 2] - padded[y + 1][x];
            dy[x] = padded[y + 2][x + 1] - padded[y][x + 1];
            least[x] = DIAGONAL * sqrtf(dx[x] * dx[x] + dy[x] * dy[x]);
            any |= least[x] > 0;
        }
        if (!any) continue;
        for (int x = 0; x < PN_CROP; x++)
            for (int i = 0; i < FOURS; i++)
                ((four *)votes)[x * FOURS + i] = ((const four *)cosines)[i] * dx[x] +
                                                 ((const four *)sines)[i] * dy[x] - least[x];
        for (int cell = 0; cell < PN_CELLS; cell++) {
            const float weight = pool->weights[y][cell];
            if (!weight) continue;
            for (int i = 0; i < PN_CROP * PN_BINS; i++)
                lines[cell][i] += weight * (votes[i] > 0 ? votes[i] : 0);
        }
    }
    for (int y = 0; y < PN_CELLS; y++)
        for (int x = 0; x < PN_CELLS; x++) {
            four sums[FOURS] = {{0}};
            for (int in = pool->first[x]; in < pool->end[x]; in++)
                for (int i = 0; i < FOURS; i++)
                    sums[i] += pool->weights[in][x] * ((const four *)lines[y])[in * FOURS + i];
            for (int bin = 0; bin < PN_BINS; bin++)
                histograms[bin * bin_stride + y * PN_CELLS + x] = sums[bin / 4][bin % 4];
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
