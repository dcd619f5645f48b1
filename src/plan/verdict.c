#include "plan/verdict.h"

#include <float.h>
#include <math.h>

static const hc_bounds anything = {NAN, NAN}, either = {0, 1};

static hc_bounds exactly(double value) { return (hc_bounds){value, value}; }

hc_bounds hc_read_total(const hc_plan *plan, const hc_reading *reading, const hc_total *totals)
{
    if (reading->magnitude < 0)
        return exactly((reading->is_sum ? hc_total_sum : hc_total_max)(&totals[reading->total]));

    const hc_model *model = plan->model;
    const double sum = hc_total_sum(&totals[reading->total]);
    const double cells = (double)model->size[0] * (double)model->size[1] * (double)model->size[2];
    // Twice the worst rounding of a run of additions, plus whatever was flushed to zero.
    const bool f32 = model->precision == HC_F32;
    const double error = (f32 ? HC_MAX_QUICK_TERMS * FLT_EPSILON : 1e-9) *
                             hc_total_sum(&totals[reading->magnitude]) +
                         2 * cells * (f32 ? FLT_MIN : DBL_MIN);
    if (!isfinite(sum + error)) return anything;
    const bool never_negative = reading->total == reading->magnitude;
    return (hc_bounds){never_negative ? fmax(sum - error, 0) : sum - error, sum + error};
}

// Rounding keeps order, so an operation that is monotonic in each operand is extreme at a corner.
static hc_bounds at_corners(hc_op op, const hc_bounds *args, double slack)
{
    hc_bounds range = {INFINITY, -INFINITY};
    for (int corner = 0; corner < 4; corner++) {
        const double at[HC_MAX_OPERANDS] = {corner & 1 ? args[0].hi : args[0].lo,
                                            corner & 2 ? args[1].hi : args[1].lo};
        const double value = hc_op_apply(op, at);
        if (!isfinite(value)) return anything;
        range.lo = fmin(range.lo, value - slack * (fabs(value) + DBL_MIN));
        range.hi = fmax(range.hi, value + slack * (fabs(value) + DBL_MIN));
    }
    return range;
}

static hc_bounds bound_operation(hc_op op, const hc_bounds *args)
{
    const hc_bounds a = args[0], b = args[1];
    if (op == HC_OP_SELECT) return a.lo == a.hi ? args[a.lo != 0 ? 1 : 2] : anything;
    if (isnan(a.lo) || isnan(b.lo)) return hc_is_comparison(op) ? either : anything;
    if (a.lo == a.hi && b.lo == b.hi) return exactly(hc_op_apply(op, (double[]){a.lo, b.lo, 0}));

    switch (op) {
    case HC_OP_EQUAL:
    case HC_OP_UNEQUAL: return a.hi < b.lo || b.hi < a.lo ? exactly(op == HC_OP_UNEQUAL) : either;
    case HC_OP_ABS: return (hc_bounds){fmax(fmax(a.lo, -a.hi), 0), fmax(-a.lo, a.hi)};
    case HC_OP_DIVIDE: return b.lo > 0 || b.hi < 0 ? at_corners(op, args, 0) : anything;
    case HC_OP_NEGATE:
    case HC_OP_ADD:
    case HC_OP_SUBTRACT:
    case HC_OP_MULTIPLY:
    case HC_OP_LESS:
    case HC_OP_AT_MOST:
    case HC_OP_MIN:
    case HC_OP_MAX:
    case HC_OP_FLOOR:
    case HC_OP_CEIL:
    case HC_OP_ROUND:
    case HC_OP_SIGN:
    case HC_OP_SQRT: return at_corners(op, args, 0);
    case HC_OP_POW: return a.lo > 0 ? at_corners(op, args, 1e-12) : anything;
    case HC_OP_ASIN:
    case HC_OP_ACOS:
    case HC_OP_ATAN:
    case HC_OP_SINH:
    case HC_OP_TANH:
    case HC_OP_ERF:
    case HC_OP_EXP:
    case HC_OP_LOG:
    case HC_OP_LOG2:
    case HC_OP_LOG10: return at_corners(op, args, 1e-12); // monotonic only to within their error
    default: return anything;
    }
}

bool hc_watch_is_clear(const hc_plan *plan, const hc_action *watch, hc_moment start,
                       const hc_bounds *registers, const double *values, hc_bounds *bounds)
{
    const hc_cone *cone = &watch->uniforms;
    for (int m = 0; m < cone->count; m++) {
        const hc_node *node = hc_cone_node(plan->graph, cone, m);
        hc_bounds args[HC_MAX_OPERANDS] = {0};
        for (int k = 0; k < HC_MAX_OPERANDS; k++)
            if (cone->items[m].args[k] >= 0) args[k] = bounds[cone->items[m].args[k]];
        if (node->op == HC_OP_SCALAR && node->slot >= plan->registers.spare)
            bounds[m] = registers[node->slot];
        else if (node->op == HC_OP_LOOKUP)
            bounds[m] =
                args[0].lo == args[0].hi
                    ? exactly(hc_node_apply(plan->graph, node, (double[]){args[0].lo, 0, 0}))
                    : anything;
        else
            bounds[m] = node->args[0].node ? bound_operation(node->op, args) : exactly(values[m]);
    }
    for (int k = 0; k < watch->watches.count; k++) {
        const hc_watch *stop = &watch->watches.items[k];
        const hc_bounds holds = bounds[hc_cone_find(cone, stop->condition.node)];
        if ((start.step + stop->after) % stop->period == 0 && (holds.lo != 0 || holds.hi != 0))
            return false;
    }
    return true;
}
