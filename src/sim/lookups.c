// Placing sets of points: their tables for kernels, and their weights for the host.
#include "sim/lookups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A warp waits for its longest search, so tables up to this size are kept nearly empty.
enum { ROOMY_SLOTS = 1 << 18 };

/// A set's table on the host: its slots and then its columns, in one allocation.
typedef struct {
    hc_point_table table;
    char *memory;
    size_t slot_bytes, bytes;
} draft;

static bool begin_draft(draft *d, const hc_points *points, const hc_contacts *contacts)
{
    size_t slots = 2;
    while (slots < (slots < ROOMY_SLOTS ? 16 : 2) * (size_t)contacts->count) slots *= 2;
    d->table = (hc_point_table){.lo = {INT32_MAX, INT32_MAX, INT32_MAX},
                                .hi = {INT32_MIN, INT32_MIN, INT32_MIN},
                                .mask = (hc_u32)slots - 1,
                                .column_length = contacts->count + 1};
    const size_t columns = points->is_source ? 1 + points->columns.count : 0;
    d->slot_bytes = slots * sizeof(hc_point_slot);
    d->bytes = d->slot_bytes + columns * d->table.column_length * sizeof(double);
    return (d->memory = calloc(d->bytes, 1)) != NULL;
}

static hc_point_slot *take_slot(draft *d, const int cell[HC_AXES])
{
    hc_point_slot *slots = (hc_point_slot *)d->memory;
    hc_u32 place = hc_point_hash(cell[0], cell[1], cell[2]);
    while (slots[place & d->table.mask].count) place++;
    for (int axis = 0; axis < HC_AXES; axis++) {
        slots[place & d->table.mask].cell[axis] = cell[axis];
        d->table.lo[axis] = (int)hc_lesser(d->table.lo[axis], cell[axis]);
        d->table.hi[axis] = (int)hc_greater(d->table.hi[axis], cell[axis] + 1);
    }
    return &slots[place & d->table.mask];
}

static void fill_entry(draft *d, const hc_graph *graph, const hc_points *points,
                       const hc_contact *contact, int entry)
{
    double *place = (double *)(d->memory + d->slot_bytes) + entry;
    *place = contact->weight;
    const int point = contact->order / HC_MAX_CORNERS;
    for (int c = 0; c < points->columns.count; c++) {
        const hc_edge *column = points->columns.items[c];
        *(place += d->table.column_length) =
            column ? hc_node_of(graph, column[point])->value : point;
    }
}

// A source has an entry for each contact, and any other set one for each cell.
static void fill(hc_placed_points *placed, draft *d, const hc_model *model, const hc_points *points,
                 const hc_contacts *contacts)
{
    for (int k = 0; k < points->count * model->dim; k++)
        placed->positions[k] = hc_point_coordinate(model, points, k / model->dim, k % model->dim);
    memset(placed->corners, -1, sizeof *placed->corners * points->count << model->dim);
    placed->cell_count = 0;
    hc_point_slot *slot = NULL;
    for (int k = 0; k < contacts->count; k++) {
        const hc_contact *contact = &contacts->items[k];
        if (!slot || !hc_share_a_cell(contact - 1, contact)) {
            memcpy(placed->cells[placed->cell_count++], contact->cell, sizeof contact->cell);
            slot = take_slot(d, contact->cell);
            slot->first = points->is_source ? k + 1 : placed->cell_count;
        }
        slot->count++;
        if (points->is_source) fill_entry(d, &model->graph, points, contact, k + 1);
        const int corner =
            (contact->order / HC_MAX_CORNERS << model->dim) + contact->order % HC_MAX_CORNERS;
        placed->corners[corner] = placed->cell_count - 1;
        placed->weights[corner] = contact->weight;
    }
}

static bool make_room(hc_placed_points *placed, const hc_model *model, int set)
{
    const size_t corners = (size_t)hc_sample_room(model, set);
    if (!placed->positions)
        placed->positions =
            calloc((size_t)model->points.items[set].count * model->dim, sizeof(double));
    if (!placed->cells) placed->cells = calloc(corners, sizeof *placed->cells);
    if (!placed->corners) placed->corners = calloc(corners, sizeof *placed->corners);
    if (!placed->weights) placed->weights = calloc(corners, sizeof *placed->weights);
    return placed->positions && placed->cells && placed->corners && placed->weights;
}

static hc_status replace(hc_device *device, int card, const void *table, size_t bytes,
                         void **memory, hc_error *err)
{
    hc_device_free(device, *memory);
    return hc_device_upload(device, card, table, bytes, memory, err);
}

// Leaves the set's table for each card in `tables`, which are `stride` apart.
static hc_status place_set(hc_lookups *lookups, const hc_setup *setup, int set,
                           hc_point_table *tables, int stride, hc_error *err)
{
    const hc_model *model = setup->model;
    const hc_points *points = &model->points.items[set];
    hc_placed_points *placed = &lookups->sets[set];
    const hc_contacts contacts = hc_contacts_of(model, points);
    draft d = {0};
    const bool has_room =
        contacts.items && make_room(placed, model, set) && begin_draft(&d, points, &contacts);
    if (has_room) fill(placed, &d, model, points, &contacts);
    hc_status status = has_room ? HC_OK : hc_fail_memory(err);
    for (int card = 0; card < setup->cards && !status; card++, tables += stride) {
        status = replace(setup->device, card, d.memory, d.bytes, &placed->tables[card], err);
        *tables = d.table;
        tables->slots = placed->tables[card];
        tables->columns = (const double *)((const char *)placed->tables[card] + d.slot_bytes);
    }
    free(contacts.items);
    free(d.memory);
    return status;
}

hc_status hc_lookups_place_points(hc_lookups *lookups, const hc_setup *setup, hc_error *err)
{
    const int count = setup->model->points.count;
    if (!count) return HC_OK;
    if (!lookups->sets) lookups->sets = calloc(count, sizeof *lookups->sets);
    hc_point_table *tables = calloc((size_t)count * setup->cards, sizeof *tables);
    hc_status status = lookups->sets && tables ? HC_OK : hc_fail_memory(err);
    for (int set = 0; set < count && !status; set++)
        status = place_set(lookups, setup, set, tables + set, count, err);
    for (int card = 0; card < setup->cards && !status; card++)
        status = replace(setup->device, card, tables + (size_t)card * count, count * sizeof *tables,
                         &lookups->point_tables[card], err);
    free(tables);
    return status;
}

void hc_lookups_free(hc_lookups *lookups, const hc_setup *setup)
{
    for (int card = 0; card < setup->cards; card++) {
        for (int set = 0; lookups->sets && set < setup->model->points.count; set++)
            hc_device_free(setup->device, lookups->sets[set].tables[card]);
        for (int d = 0; d < HC_MAX_DATA_FILES; d++)
            hc_device_free(setup->device, lookups->data[card][d]);
        hc_device_free(setup->device, lookups->point_tables[card]);
        hc_device_free(setup->device, lookups->data_tables[card]);
    }
    for (int set = 0; lookups->sets && set < setup->model->points.count; set++) {
        const hc_placed_points *placed = &lookups->sets[set];
        free(placed->positions);
        free(placed->cells);
        free(placed->corners);
        free(placed->weights);
    }
    free(lookups->sets);
}

double hc_interpolate(const hc_placed_points *placed, int dim, int point, const double *samples)
{
    double sum = -0.0;
    for (int corner = point << dim; corner < (point + 1) << dim; corner++)
        if (placed->corners[corner] >= 0)
            sum += placed->weights[corner] * samples[placed->corners[corner]];
    return isnan(sum) ? NAN : sum;
}

// Each has one owner, so adding the bits as integers is exact.
void hc_merge_samples(hc_comm *comm, double *samples, int64_t count)
{
    if (count && hc_comm_size(comm) > 1)
        hc_comm_reduce_i64(comm, HC_COMM_SUM, (int64_t *)samples, (size_t)count);
}
