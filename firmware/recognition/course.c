/* The course of a body's shape through time, and the boxes that go with it. */
#include <math.h>

#include "recognition.h"

#define FOCUS_STEPS 10.0 /* the width of the bell that weighs the window */
#define BOX_MARGIN 1.25
#define SMALLEST_SIDE 0.12
#define LARGEST_FEATURE 4

enum {
    WINDOW_START = PN_HISTORY_STEPS - PN_WINDOW_STEPS,
    MOMENT = PN_HISTORY_STEPS - PN_LAG_STEPS,
    FIRST_WINDOW_SPAN = PN_SPANS - PN_WINDOW_STEPS / 2,
};

/* Old shapes are averaged over long spans, and those of the window in twos. */
static int span_start(int span)
{
    static const int old[FIRST_WINDOW_SPAN] = {0, 14, 26, 34, 40};
    return span < FIRST_WINDOW_SPAN ? old[span] : WINDOW_START + 2 * (span - FIRST_WINDOW_SPAN);
}

static void add_box(pn_box *sum, pn_box box, double weight)
{
    sum->left += weight * box.left, sum->top += weight * box.top;
    sum->right += weight * box.right, sum->bottom += weight * box.bottom;
}

static pn_box mean_box(const pn_shape *shapes, int start, int end, pn_box otherwise)
{
    pn_box mean = {0, 0, 0, 0};
    double mass = 0;
    for (int i = start; i < end; i++) mass += shapes[i].mass;
    if (!mass) return otherwise;
    for (int i = start; i < end; i++) add_box(&mean, shapes[i].box, shapes[i].mass / mass);
    return mean;
}

static double square(double value) { return value * value; }

/* A square, in the room's proportions, round all that the body does in the window. */
static pn_box frame_of(const pn_shape *window, const double *focus, double aspect)
{
    double weights[PN_WINDOW_STEPS], total = 0;
    for (int i = 0; i < PN_WINDOW_STEPS; i++) total += weights[i] = sqrt(window[i].mass) * focus[i];
    pn_box mean = {0, 0, 0, 0}, variance = mean;
    for (int i = 0; i < PN_WINDOW_STEPS; i++) add_box(&mean, window[i].box, weights[i] / total);
    for (int i = 0; i < PN_WINDOW_STEPS; i++) {
        const pn_box box = window[i].box;
        const pn_box off = {square(box.left - mean.left), square(box.top - mean.top),
                            square(box.right - mean.right), square(box.bottom - mean.bottom)};
        add_box(&variance, off, weights[i] / total);
    }
    const double left = mean.left - sqrt(variance.left), right = mean.right + sqrt(variance.right);
    const double top = mean.top - 1.3 * sqrt(variance.top);
    const double bottom = mean.bottom + 1.3 * sqrt(variance.bottom);
    const double side =
        BOX_MARGIN * fmax(fmax((right - left) * aspect * 0.8, bottom - top), SMALLEST_SIDE);
    const double x = (left + right) / 2, y = (top + bottom) / 2, half_width = side / aspect / 2;
    return (pn_box){x - half_width, y - side / 2, x + half_width, y + side / 2};
}

/* Its `mass` is the mean of the square roots, by which the rest is weighted. */
static pn_shape mean_shape(const pn_shape *shapes, int count)
{
    pn_shape mean = {0};
    for (int i = 0; i < count; i++) mean.mass += sqrt(shapes[i].mass) / count;
    for (const pn_shape *each = shapes; each < shapes + count; each++) {
        const double weight = sqrt(each->mass) / count / (mean.mass + 1e-9);
        add_box(&mean.box, each->box, weight);
        mean.x += weight * each->x, mean.y += weight * each->y;
        mean.spread_x += weight * each->spread_x, mean.spread_y += weight * each->spread_y;
        mean.lean += weight * each->lean, mean.strength += weight * each->strength;
    }
    return mean;
}

static float feature(double value)
{
    return (float)fmin(fmax(value, -LARGEST_FEATURE), LARGEST_FEATURE);
}

/* Shape against time, in units of the frame: each level for all spans, then each change. */
static void trace(const pn_shape *shapes, pn_box frame, float *out)
{
    pn_shape spans[PN_SPANS];
    double most_mass = 0, most_strength = 0;
    for (int i = 0; i < PN_SPANS; i++)
        spans[i] = mean_shape(shapes + span_start(i), span_start(i + 1) - span_start(i));
    for (int i = FIRST_WINDOW_SPAN; i < PN_SPANS; i++) {
        most_mass = fmax(most_mass, spans[i].mass);
        most_strength = fmax(most_strength, spans[i].strength);
    }
    /* A still body is where it was last seen, or else where it is next seen. */
    const pn_shape *held = spans;
    while (!held->mass && held < spans + PN_SPANS - 1) held++;

    const double width = frame.right - frame.left, height = frame.bottom - frame.top;
    const double x = (frame.left + frame.right) / 2, y = (frame.top + frame.bottom) / 2;
    float *const changes_out = out + PN_LEVELS * PN_SPANS;
    pn_shape earlier = *held;
    for (int i = 0; i < PN_SPANS; earlier = *held, i++) {
        if (spans[i].mass) held = spans + i;
        const pn_box box = held->box;
        const double levels[PN_LEVELS] = {
            2 * sqrt(spans[i].mass / most_mass),
            2 * spans[i].strength / most_strength,
            4 * (box.top - y) / height,
            4 * (box.bottom - y) / height,
            4 * (held->y - y) / height,
            2 * (held->x - x) / width,
            3 * (box.right - box.left) / width,
            3 * (box.bottom - box.top) / height,
            10 * held->spread_y / height,
            1.5 * log(held->spread_y / height / (held->spread_x / width)),
            2 * held->lean,
            /* A body that sinks at the picture's edge may only be walking out of it. */
            fmax((box.bottom - 0.92) * 20, 0),
            fmax((fmax(box.right, 1 - box.left) - 0.92) * 20, 0),
        };
        const double changes[PN_CHANGES] = {
            10 * (box.top - earlier.box.top) / height,
            10 * (box.bottom - earlier.box.bottom) / height,
            14 * (held->y - earlier.y) / height,
            10 * fabs(held->x - earlier.x) / width,
        };
        for (int k = 0; k < PN_LEVELS; k++) out[k * PN_SPANS + i] = feature(levels[k]);
        for (int k = 0; i && k < PN_CHANGES; k++)
            changes_out[k * (PN_SPANS - 1) + i - 1] = feature(changes[k]);
    }
    const double overall[PN_OVERALL] = {log(height), 3 * most_strength, y, frame.top < 0,
                                        frame.bottom > 1};
    for (int k = 0; k < PN_OVERALL; k++)
        out[PN_COURSE_LENGTH - PN_OVERALL + k] = feature(overall[k]);
}

int pn_course(pn_course_job *job)
{
    const pn_shape *shapes = job->shapes, *window = shapes + WINDOW_START;
    double focus[PN_WINDOW_STEPS], total = 0, mass = 0;
    for (int i = 0; i < PN_WINDOW_STEPS; i++) {
        total += focus[i] = exp(-0.5 * square((WINDOW_START + i + 1 - MOMENT) / FOCUS_STEPS));
        mass += focus[i] * window[i].mass;
    }
    job->mass = mass / total;
    if (!(job->mass >= PN_LEAST_WINDOW_MASS)) return 0;

    job->frame = frame_of(window, focus, job->aspect);
    const pn_box whole = mean_box(shapes, WINDOW_START, PN_HISTORY_STEPS, job->frame);
    job->during = mean_box(shapes, MOMENT - 4, MOMENT + 3, whole);
    job->before = mean_box(shapes, WINDOW_START, MOMENT - 6, job->during);
    job->after = mean_box(shapes, MOMENT + 3, PN_HISTORY_STEPS, job->during);
    trace(shapes, job->frame, job->features);
    return 1;
}
