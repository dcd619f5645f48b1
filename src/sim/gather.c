#include "sim/gather.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/kernel_math.h"
#include "base/text.h"

enum {
    MOST_CELLS = 1 << 17,
    MOST_READ = 1 << 19,
    WASTE = 64,  ///< elements that may be read for each that is wanted
    X_BIAS = 16, ///< boxes stay longer in x, where files and memory are contiguous
};

/// The index along one axis of the data. It is worked out only along the axes that it varies with.
typedef struct {
    hc_cone cone;
    unsigned axes;
    double *uniforms;
    int64_t *values, strides[HC_AXES]; ///< over the present box
} subscript;

typedef struct {
    hc_storage *storage;
    const hc_model *model;
    hc_data *data;
    int array, block;
    int64_t period[HC_AXES];
    subscript subscripts[HC_MAX_DATA_RANK];
    double *elements; ///< those read for the present box
    void *cells;
} gathering;

// The place of an element is built up as place * length + subscript, an axis at a time.
static hc_status prepare(gathering *g, int table, hc_error *err)
{
    hc_setup *setup = g->storage->setup;
    hc_graph *graph = setup->plan->graph;
    HC_CATCH(&setup->arena, err);
    setup->arena.in_trial = true;
    hc_edge element = setup->plan->tables.items[table];
    hc_flatten(graph, &element, 1, INT32_MAX);
    const hc_node *lookup = hc_node_of(graph, hc_node_of(graph, element)->args[0]);
    g->data = graph->data.items[lookup->slot];
    if (hc_data_stride(g->data, 0) <= MOST_READ) hc_data_values(graph, lookup->slot);
    hc_edge place = lookup->args[0];
    for (int axis = g->data->rank - 1; axis >= 0; axis--) {
        const hc_node *sum = hc_node_of(graph, place);
        subscript *s = &g->subscripts[axis];
        s->cone = hc_cone_of(graph, &sum->args[1], 1);
        s->axes = hc_node_of(graph, sum->args[1])->axes;
        s->uniforms = HC_NEW(&setup->arena, double, s->cone.count);
        s->values = HC_NEW(&setup->arena, int64_t, MOST_CELLS);
        hc_evaluate(graph, &s->cone, (hc_moment){0}, s->uniforms);
        place = hc_node_of(graph, sum->args[0])->args[0];
    }
    g->elements = HC_NEW(&setup->arena, double, MOST_READ);
    g->cells = HC_NEW(&setup->arena, double, MOST_CELLS);
    return HC_OK;
}

static int threads_for(const gathering *g, int64_t cells)
{
    const hc_device_info *device = hc_device_get_info(g->storage->setup->device);
    return cells < MOST_CELLS / 8 || device->queued ? 1 : device->units;
}

// Returns false if memory runs out.
static bool evaluate(const gathering *g, subscript *s, hc_box box, int64_t *least, int64_t *end)
{
    int64_t count = 1, lowest = INT64_MAX, highest = 0;
    for (int axis = 0; axis < HC_AXES; axis++) {
        if (!(s->axes >> axis & 1)) box.hi[axis] = box.lo[axis] + 1;
        s->strides[axis] = s->axes >> axis & 1 ? count : 0;
        count *= hc_box_extent(&box, axis);
    }
    const int64_t width = hc_box_extent(&box, 0), height = hc_box_extent(&box, 1);
    bool has_memory = true;
#pragma omp parallel num_threads(threads_for(g, count)) reduction(min : lowest) reduction(max : highest) reduction(& : has_memory)
    {
        double *work = malloc(s->cone.count * sizeof *work);
        if (work) memcpy(work, s->uniforms, s->cone.count * sizeof *work);
        has_memory = work != NULL;
#pragma omp for
        for (int64_t k = 0; k < count; k++) {
            const int64_t cell[] = {box.lo[0] + k % width, box.lo[1] + k / width % height,
                                    box.lo[2] + k / width / height};
            s->values[k] =
                !work ? 0
                      : (int64_t)hc_evaluate_at(&g->model->graph, &s->cone, cell, g->period, work);
            lowest = hc_lesser(lowest, s->values[k]);
            highest = hc_greater(highest, s->values[k]);
        }
        free(work);
    }
    *least = lowest;
    *end = highest + 1;
    return has_memory;
}

// `elements` are those from `lo` to before `hi`.
static hc_status pick(gathering *g, const hc_box *box, const double *elements, const int64_t *lo,
                      const int64_t *hi, hc_error *err)
{
    int64_t next = 0;
    for (int64_t k = 0; k < hc_box_extent(box, 2); k++)
        for (int64_t j = 0; j < hc_box_extent(box, 1); j++)
            for (int64_t i = 0; i < hc_box_extent(box, 0); i++, next++) {
                int64_t place = 0;
                for (int axis = 0; axis < g->data->rank; axis++) {
                    const subscript *s = &g->subscripts[axis];
                    place = place * (hi[axis] - lo[axis]) - lo[axis] +
                            s->values[i * s->strides[0] + j * s->strides[1] + k * s->strides[2]];
                }
                const double value = elements[place];
                if (g->model->precision == HC_F64)
                    ((double *)g->cells)[next] = value;
                else if (isinf(((float *)g->cells)[next] = hc_narrow(value)) && !isinf(value))
                    return hc_fail(err, HC_INVALID,
                                   "%s holds %s, which is too large for f32; use f64",
                                   g->data->path, hc_format_number(value).text);
            }
    hc_storage_put(g->storage, g->array, g->block, box, g->cells);
    return HC_OK;
}

static hc_status fill(gathering *g, const hc_box *box, hc_error *err);

static hc_status fill_both(gathering *g, const hc_box *box, int axis, int64_t cut, hc_error *err)
{
    hc_box below = *box, above = *box;
    below.hi[axis] = above.lo[axis] = cut;
    HC_TRY(fill(g, &below, err));
    return fill(g, &above, err);
}

static hc_status fill_halves(gathering *g, const hc_box *box, hc_error *err)
{
    const int other = hc_box_extent(box, 1) > hc_box_extent(box, 2) ? 1 : 2;
    const int64_t length = hc_box_extent(box, other);
    const int axis = length == 1 || hc_box_extent(box, 0) > X_BIAS * length ? 0 : other;
    return fill_both(g, box, axis, box->lo[axis] + hc_box_extent(box, axis) / 2, err);
}

static hc_status fill(gathering *g, const hc_box *box, hc_error *err)
{
    const hc_data *data = g->data;
    for (int axis = 0; axis < HC_AXES; axis++) // indices jump at a periodic seam
        for (int side = 0; side < 2 && g->period[axis]; side++)
            if (box->lo[axis] < side * g->period[axis] && side * g->period[axis] < box->hi[axis])
                return fill_both(g, box, axis, side * g->period[axis], err);
    if (hc_box_cells(box) > MOST_CELLS) return fill_halves(g, box, err);

    int64_t lo[HC_MAX_DATA_RANK], hi[HC_MAX_DATA_RANK], span = 1;
    for (int axis = 0; axis < data->rank; axis++) {
        if (!evaluate(g, &g->subscripts[axis], *box, &lo[axis], &hi[axis]))
            return hc_fail_memory(err);
        span *= hi[axis] - lo[axis];
    }
    if (data->values)
        return pick(g, box, data->values, (int64_t[HC_MAX_DATA_RANK]){0}, data->shape, err);
    if (span > hc_lesser(WASTE * hc_box_cells(box), MOST_READ)) return fill_halves(g, box, err);
    HC_TRY(hc_array_read_box(hc_array_behind(data), lo, hi, g->elements, err));
    return pick(g, box, g->elements, lo, hi, err);
}

hc_status hc_gather(hc_storage *storage, int table, hc_error *err)
{
    hc_setup *setup = storage->setup;
    gathering g = {storage, setup->model, .array = setup->plan->arrays.tables + table};
    for (int axis = 0; axis < HC_AXES; axis++)
        g.period[axis] = setup->model->periodic[axis] ? setup->model->size[axis] : 0;
    hc_status status = prepare(&g, table, err);
    for (; g.block < setup->block_count && !status; g.block++) {
        hc_box box = setup->boxes[g.block];
        for (int axis = 0; axis < HC_AXES; axis++) {
            box.lo[axis] -= setup->plan->ghosts[axis];
            box.hi[axis] += setup->plan->ghosts[axis];
        }
        status = fill(&g, &box, err);
    }
    hc_arena_end_trial(&setup->arena);
    return status;
}
