#include "sim/recorder.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 1024, WORTHWHILE_SAMPLES = 1 << 20 };

static int64_t room_for(const hc_model *model, int channel)
{
    const hc_node *value = hc_node_of(&model->graph, model->step.records.items[channel].value);
    return value->op == HC_OP_SAMPLE ? hc_sample_room(model, value->slot) : 1;
}

static int64_t width_of(const hc_model *model)
{
    int64_t width = 0;
    for (int channel = 0; channel < model->step.records.count; channel++)
        width += room_for(model, channel);
    return width;
}

static int capacity_of(const hc_plan *plan)
{
    const int64_t rows = WORTHWHILE_SAMPLES / hc_greater(width_of(plan->model), 1);
    return (int)hc_greater(hc_lesser(rows, MOST_ROWS), plan->fuse);
}

static int64_t values_of(const hc_model_probe *probe)
{
    return (int64_t)probe->points * probe->group.count;
}

double hc_recorder_bytes(const hc_setup *setup)
{
    int64_t row = width_of(setup->model);
    for (int p = 0; p < setup->model->probes.count; p++)
        row += values_of(&setup->model->probes.items[p]);
    return (double)row * capacity_of(setup->plan) * sizeof(double);
}

hc_status hc_recorder_init(hc_recorder *recorder, hc_setup *setup, hc_error *err)
{
    const hc_model *model = setup->model;
    if (!model->probes.count) return HC_OK;
    HC_CATCH(&setup->arena, err);
    recorder->capacity = capacity_of(setup->plan);
    recorder->offsets = HC_NEW(&setup->arena, int64_t, model->step.records.count + 1);
    for (int channel = 0; channel < model->step.records.count; channel++)
        recorder->offsets[channel + 1] = recorder->offsets[channel] + room_for(model, channel);
    recorder->times = HC_NEW(&setup->arena, double, recorder->capacity);
    recorder->values = HC_NEW(&setup->arena, double *, model->probes.count);

    void *memory;
    HC_TRY(hc_device_alloc_pinned(setup->device, (size_t)hc_recorder_bytes(setup), &memory, err));
    recorder->samples = memory;
    double *next = hc_recorder_place(recorder, model, 0, recorder->capacity);
    for (int p = 0; p < model->probes.count; p++) {
        recorder->values[p] = next;
        next += values_of(&model->probes.items[p]) * recorder->capacity;
    }
    return HC_OK;
}

void hc_recorder_free(hc_recorder *recorder, const hc_setup *setup)
{
    hc_device_free_pinned(setup->device, recorder->samples);
}

double *hc_recorder_place(const hc_recorder *recorder, const hc_model *model, int channel,
                          int ahead)
{
    const int64_t width = recorder->offsets[model->step.records.count];
    return recorder->samples + (recorder->rows + ahead) * width + recorder->offsets[channel];
}

void hc_recorder_count(hc_recorder *recorder, hc_moment start, int steps)
{
    for (int k = 0; k < steps && recorder->samples; k++)
        recorder->times[recorder->rows++] = hc_time_at(start, k);
}

static void clear_rows(hc_recorder *recorder, const hc_model *model, int rows)
{
    recorder->rows = recorder->worked_out = 0;
    const double *end = hc_recorder_place(recorder, model, 0, rows);
    memset(recorder->samples, 0, (size_t)(end - recorder->samples) * sizeof *end);
}

void hc_recorder_clear(hc_recorder *recorder, const hc_model *model)
{
    if (recorder->samples) clear_rows(recorder, model, recorder->capacity);
}

static void work_out_row(const hc_recorder *recorder, const hc_model *model,
                         const hc_lookups *lookups, int p, int row)
{
    const hc_model_probe *probe = &model->probes.items[p];
    double *values = recorder->values[p] + row * values_of(probe);
    for (int k = 0; k < (probe->set < 0 ? values_of(probe) : probe->group.count); k++) {
        const int channel = probe->group.first + k;
        const double *samples = hc_recorder_place(recorder, model, channel, row - recorder->rows);
        const hc_node *sink = hc_node_of(&model->graph, model->step.records.items[channel].value);
        if (probe->set < 0)
            values[k] = isnan(*samples) ? NAN : *samples;
        else
            for (int point = 0; point < probe->points; point++)
                values[(int64_t)point * probe->group.count + k] = hc_interpolate(
                    &lookups->sets[sink->slot], model->dim, probe->first_point + point, samples);
    }
}

void hc_recorder_work_out(hc_recorder *recorder, const hc_setup *setup, const hc_lookups *lookups,
                          int rows)
{
    const hc_model *model = setup->model;
    double *first = hc_recorder_place(recorder, model, 0, recorder->worked_out - recorder->rows);
    hc_merge_samples(setup->comm, first,
                     hc_recorder_place(recorder, model, 0, rows - recorder->rows) - first);
    for (; recorder->worked_out < rows; recorder->worked_out++)
        for (int p = 0; p < model->probes.count; p++)
            work_out_row(recorder, model, lookups, p, recorder->worked_out);
}

hc_probe_rows hc_recorder_take(hc_recorder *recorder, const hc_setup *setup, int64_t step)
{
    const hc_model *model = setup->model;
    const int rows = recorder->rows;
    clear_rows(recorder, model, hc_comm_size(setup->comm) > 1 ? rows : 0);
    return (hc_probe_rows){step - rows, rows, recorder->times,
                           (const double *const *)recorder->values};
}
