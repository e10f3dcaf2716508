/* Bilinear resizing to PN_SIZE a side, with the same bits as OpenCV's on x86-64 in less time. */
#include <math.h>
#include <string.h>

#include "salience.h"

enum {
    ONE = 2048, /* of a weight */
    GROUP = 8,  /* outputs whose inputs all lie within WINDOW bytes, if the width is in range */
    WINDOW = 16,
    NO_BYTE = 0x80, /* both kinds of byte shuffle give 0 for this */
};

/* For each output, two neighbouring inputs and their weights. */
typedef struct {
    int first[PN_SIZE];
    int16_t weights[PN_SIZE][2];
    uint8_t picks[PN_SIZE][4]; /* within its group's window, as two 16-bit numbers */
} taps;

static void place_taps(taps *to, int inputs)
{
    const double scale = 1 / ((double)PN_SIZE / inputs);
    for (int i = 0; i < PN_SIZE; i++) {
        const float place = (float)((i + 0.5) * scale - 0.5);
        to->first[i] = (int)(place + 1) - 1;
        const float share = place - to->first[i];
        to->weights[i][0] = (int16_t)lrintf((1 - share) * ONE);
        to->weights[i][1] = (int16_t)lrintf(share * ONE);
    }
    for (int i = 0; i < PN_SIZE; i++) {
        const uint8_t pick = (uint8_t)(to->first[i] - to->first[i - i % GROUP]);
        memcpy(to->picks[i], (uint8_t[]){pick, NO_BYTE, pick + 1, NO_BYTE}, 4);
    }
}

/* These stretch one row, to 1/128 of a grey level. */
typedef void stretcher(const uint8_t *row, const taps *by, int16_t *out);

static void stretch_portable(const uint8_t *row, const taps *by, int16_t *out)
{
    for (int x = 0; x < PN_SIZE; x++) {
        const uint8_t *pair = row + by->first[x];
        out[x] = (int16_t)((pair[0] * by->weights[x][0] + pair[1] * by->weights[x][1]) >> 4);
    }
}

#if defined(__x86_64__)
#include <immintrin.h>

static __attribute__((target("avx2"))) void stretch_wide(const uint8_t *row, const taps *by,
                                                         int16_t *out)
{
    for (int x = 0; x < PN_SIZE; x += GROUP) {
        const __m256i window =
            _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(row + by->first[x])));
        const __m256i pairs =
            _mm256_shuffle_epi8(window, _mm256_loadu_si256((const void *)by->picks[x]));
        const __m256i weights = _mm256_loadu_si256((const void *)by->weights[x]);
        const __m256i sums = _mm256_srai_epi32(_mm256_madd_epi16(pairs, weights), 4);
        _mm_storeu_si128((void *)(out + x), _mm_packs_epi32(_mm256_castsi256_si128(sums),
                                                            _mm256_extracti128_si256(sums, 1)));
    }
}
#elif defined(__aarch64__)
#include <arm_neon.h>

static void stretch_wide(const uint8_t *row, const taps *by, int16_t *out)
{
    for (int x = 0; x < PN_SIZE; x += GROUP) {
        const uint8x16_t window = vld1q_u8(row + by->first[x]);
        const uint16x8x2_t picks = vld2q_u16((const void *)by->picks[x]);
        const int16x8x2_t weights = vld2q_s16((const void *)by->weights[x]);
        const int16x8_t left =
            vreinterpretq_s16_u8(vqtbl1q_u8(window, vreinterpretq_u8_u16(picks.val[0])));
        const int16x8_t right =
            vreinterpretq_s16_u8(vqtbl1q_u8(window, vreinterpretq_u8_u16(picks.val[1])));
        const int32x4_t low = vmlal_s16(vmull_s16(vget_low_s16(left), vget_low_s16(weights.val[0])),
                                        vget_low_s16(right), vget_low_s16(weights.val[1]));
        const int32x4_t high =
            vmlal_high_s16(vmull_high_s16(left, weights.val[0]), right, weights.val[1]);
        vst1q_s16(out + x, vshrn_high_n_s32(vshrn_n_s32(low, 4), high, 4));
    }
}
#else
#define stretch_wide stretch_portable
#endif

typedef struct {
    const pn_resize_job *resize;
    stretcher *stretch;
} pn_stretch_and_blend_job;
void pn_stretch_and_blend(pn_path path, pn_stretch_and_blend_job *job);

/* Two neighbours are read as one number, in which form compilers vectorise their sum. */
PN_INLINE uint16_t pair_sum(const uint8_t *pair)
{
    uint16_t both;
    memcpy(&both, pair, sizeof both);
    return (both & 255) + (both >> 8);
}

PN_INLINE void halve_row(const uint8_t *restrict upper, size_t width, uint8_t *restrict out)
{
    const uint8_t *lower = upper + 2 * width;
    for (size_t x = 0; x < width; x++)
        out[x] = (uint8_t)((uint16_t)(pair_sum(upper + 2 * x) + pair_sum(lower + 2 * x) + 2) >> 2);
}

/* Rows and columns beyond the edge repeat it. */
PN_INLINE void load_row(const pn_stretch_and_blend_job *job, int y, const taps *across,
                        int16_t *out)
{
    const int width = job->resize->width, last = job->resize->height - 1;
    const int start = (y < 0 ? 0 : y < last ? y : last) * width;
    uint8_t padded[1 + PN_LARGEST_SIDE + WINDOW];
    if (job->resize->doubled) halve_row(job->resize->luma + 4 * start, width, padded + 1);
    else memcpy(padded + 1, job->resize->luma + start, width);
    padded[0] = padded[1];
    memset(padded + 1 + width, padded[width], WINDOW);
    job->stretch(padded + 1, across, out);
}

PN_INLINE void stretch_and_blend(pn_stretch_and_blend_job *job)
{
    taps across, down;
    place_taps(&across, job->resize->width);
    place_taps(&down, job->resize->height);
    int16_t rows[2][PN_SIZE];
    int loaded = -2;
    for (int y = 0; y < PN_SIZE; y++) {
        const int top = down.first[y];
        for (int row = loaded < top ? top : loaded + 1; row <= top + 1; loaded = row++)
            load_row(job, row, &across, rows[row & 1]);
        const int16_t *upper = rows[top & 1], *lower = rows[~top & 1];
        const int16_t above = down.weights[y][0], below = down.weights[y][1];
        uint8_t *restrict out = job->resize->frame + y * PN_SIZE;
        for (int x = 0; x < PN_SIZE; x++) {
            const int16_t quarters =
                (int16_t)(upper[x] * above >> 16) + (int16_t)(lower[x] * below >> 16);
            out[x] = (uint8_t)((int16_t)(quarters + 2) >> 2);
        }
    }
}
PN_ON_EVERY_PATH(stretch_and_blend)

void pn_resize(pn_path path, const pn_resize_job *job)
{
    pn_stretch_and_blend(path, &(pn_stretch_and_blend_job){
                                   job, path == PN_PORTABLE ? stretch_portable : stretch_wide});
}
