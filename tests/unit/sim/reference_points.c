// The reference interpreter's points: sampling at them, and sources.
#include <math.h>

#include "base/box.h"
#include "reference_private.h"

static const double tolerance = 1e-9; // cells

// A sample that takes part in a point.
typedef struct {
    int64_t cell[3];
    double weight;
} corner;

typedef struct {
    int count;
    corner items[8]; ///< x fastest
} corners;

// In cells from the low wall.
static double position(const reference *ref, const ref_term *point, int axis)
{
    return (ref_number_in(ref_component(point, axis)) - ref->origin[axis]) / ref->spacing[axis];
}

static corners corners_around(const reference *ref, const ref_term *point, const double *stagger)
{
    corners around = {1, {{.weight = 1}}};
    for (int axis = 0; axis < ref->dim; axis++) {
        double s = position(ref, point, axis) - (0.5 + stagger[axis]);
        if (fabs(s - rint(s)) <= tolerance) s = rint(s);
        const double fraction = s - floor(s);
        const corners before = around;
        around.count = 0;
        for (int high = 0; high <= (fraction != 0); high++)
            for (int k = 0; k < before.count; k++) {
                corner next = before.items[k];
                const int64_t index = (int64_t)floor(s) + high;
                next.cell[axis] = ref->periodic[axis] ? hc_wrap(index, ref->size[axis]) : index;
                next.weight *= high ? fraction : 1 - fraction;
                around.items[around.count++] = next;
            }
    }
    return around;
}

static int depth_of(const ref_term *term)
{
    return term->kind == REF_TUPLE ? 1 + depth_of(ref_component(term, 0)) : 0;
}

static bool are_several(const reference *ref, const ref_term *points)
{
    return depth_of(points) > (ref->dim > 1);
}

// Sampling

static bool is_outside(const reference *ref, const ref_term *point)
{
    for (int axis = 0; axis < ref->dim; axis++) {
        const double cells = position(ref, point, axis);
        const bool is_between = cells >= -tolerance && cells <= (double)ref->size[axis] + tolerance;
        if (!ref->periodic[axis] && !is_between) return true;
    }
    return false;
}

static double weighted_sum(reference *ref, const ref_term *term, const ref_term *point)
{
    if (is_outside(ref, point)) return NAN;
    const corners around = corners_around(
        ref, point, term->kind == REF_VARIABLE ? term->variable->stagger : ref_top_level.stagger);
    const ref_term *value = ref_load(ref, term);
    double sum = -0.0;
    for (int k = 0; k < around.count; k++)
        sum += around.items[k].weight * ref_value_around(ref, value, around.items[k].cell);
    return sum;
}

static const ref_term *sample(reference *ref, const ref_term *term, const ref_term *point)
{
    if (term->kind == REF_TUPLE) {
        ref_term *tuple = ref_new_tuple(ref);
        for (int k = 0; k < term->parts.count; k++)
            HC_PUSH(&ref->scratch, tuple->parts, sample(ref, term->parts.items[k], point));
        return tuple;
    }
    bool changing = ref_load(ref, term)->changing;
    for (int axis = 0; axis < ref->dim; axis++) changing |= ref_component(point, axis)->changing;
    return ref_number(ref, ref->is_rehearsal ? 1 : weighted_sum(ref, term, point), REF_UNIFORM,
                      changing);
}

const ref_term *ref_sample(reference *ref, const ref_term *term, const ref_term *points)
{
    if (!are_several(ref, points)) return sample(ref, term, points);
    ref_term *tuple = ref_new_tuple(ref);
    for (int k = 0; k < points->parts.count; k++)
        HC_PUSH(&ref->scratch, tuple->parts, sample(ref, term, points->parts.items[k]));
    return tuple;
}

// Sources

// The cell's number, or -1 beyond a wall.
static int64_t number_of(const reference *ref, const int64_t cell[3])
{
    for (int axis = 0; axis < 3; axis++)
        if (cell[axis] < 0 || cell[axis] >= ref->size[axis]) return -1;
    return (cell[2] * ref->size[1] + cell[1]) * ref->size[0] + cell[0];
}

static void deposit(reference *ref, const ref_term *target, const ref_term *point,
                    const ref_term *amount)
{
    for (int k = 0; k < target->parts.count; k++)
        deposit(ref, target->parts.items[k], point, ref_component(amount, k));
    if (target->kind != REF_VARIABLE || ref->is_rehearsal) return;
    const ref_variable *field = target->variable;
    double *cells = ref_state_of(ref, field).cells;
    const corners around = corners_around(ref, point, field->stagger);
    for (int k = 0; k < around.count; k++) {
        const int64_t cell = number_of(ref, around.items[k].cell);
        if (cell < 0 || ref_is_pinned(ref, field, cell)) continue;
        const ref_term *weight = ref_number(ref, around.items[k].weight, REF_UNIFORM, true);
        const double share = ref_value_at(ref, ref_apply(ref, "*", weight, amount, NULL), cell);
        cells[cell] = ref_round(ref, cells[cell] + ref_round(ref, share));
    }
}

void ref_add_source(reference *ref, const ref_term *target, const ref_term *points,
                    const ref_term *amounts)
{
    ref_store(ref, target, ref_load(ref, target)); // a copy, so the amounts keep the old values
    if (!are_several(ref, points)) {
        deposit(ref, target, points, amounts);
        return;
    }
    const bool has_one_each = depth_of(amounts) > depth_of(target);
    for (int k = 0; k < points->parts.count; k++)
        deposit(ref, target, points->parts.items[k],
                has_one_each ? ref_component(amounts, k) : amounts);
}
