// Moving cells between a simulation and a host program.
//
// Every request is a few windows, which lie one after another in the caller's values. A rank packs
// its share of them by window, then component, then block. Any rank can work out another's packing,
// so a gather is one broadcast from each rank that has a share, and a store sends no cells at all.
#include "halocline/cells.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/kernel_math.h"
#include "sim/contents.h"

// The end of a row, the end of a plane, whole planes, the start of a plane, the start of a row.
enum { MAX_WINDOWS = 5 };

typedef struct {
    hc_sim *sim;
    const hc_sim_info *info;
    hc_partition partition; // of its cells, or of a mesh's sides
    const char *name;
    hc_selection selection;
    hc_box windows[MAX_WINDOWS];
    int window_count;
    bool own; // the values hold this rank's boxes in turn, and not the windows
} request;

static hc_status open_request(hc_sim *sim, const char *name, request *r, hc_error *err)
{
    *r = (request){sim, hc_sim_get_info(sim), hc_sim_get_contents(sim)->partition, name};
    HC_TRY(hc_sim_select(sim, name, &r->selection, err));
    if (r->selection.at_faces) r->partition.size[0] = r->info->sides;
    return HC_OK;
}

static hc_status request_all(hc_sim *sim, const char *name, bool own, request *r, hc_error *err)
{
    HC_TRY(open_request(sim, name, r, err));
    memcpy(r->windows[r->window_count++].hi, r->partition.size, sizeof r->partition.size);
    r->own = own;
    return HC_OK;
}

static hc_status request_box(hc_sim *sim, const char *name, const int64_t *lo, const int64_t *hi,
                             request *r, hc_error *err)
{
    HC_TRY(request_all(sim, name, false, r, err));
    for (int axis = 0; axis < r->partition.dim; axis++) {
        if (lo[axis] < 0 || lo[axis] > hi[axis] || hi[axis] > r->partition.size[axis])
            return hc_fail(err, HC_INVALID,
                           "the box of '%s' goes from %" PRId64 " to %" PRId64 " along %c, but "
                           "needs 0 <= lo <= hi <= %" PRId64,
                           name, lo[axis], hi[axis], 'x' + axis, r->partition.size[axis]);
        r->windows[0].lo[axis] = lo[axis];
        r->windows[0].hi[axis] = hi[axis];
    }
    if (!hc_box_cells(&r->windows[0])) r->window_count = 0;
    return HC_OK;
}

// The largest box that the run of `count` cells from `offset` begins with.
static hc_box start_of_run(const int64_t size[HC_AXES], int64_t offset, int64_t count)
{
    hc_box box;
    for (int axis = 0; axis < HC_AXES; axis++) {
        box.lo[axis] = offset % size[axis];
        box.hi[axis] = box.lo[axis] + hc_greater(hc_lesser(count, size[axis] - box.lo[axis]), 1);
        offset /= size[axis];
        count = box.lo[axis] ? 0 : count / size[axis];
    }
    return box;
}

static hc_status request_run(hc_sim *sim, const char *name, int64_t offset, int64_t count,
                             request *r, hc_error *err)
{
    HC_TRY(open_request(sim, name, r, err));
    const int64_t *size = r->partition.size, cells = size[0] * size[1] * size[2];
    if (offset < 0 || count < 0 || count > cells - offset)
        return hc_fail(err, HC_INVALID,
                       "a run of %" PRId64 " cells from number %" PRId64 " does not lie within the "
                       "%" PRId64 " cells of '%s'",
                       count, offset, cells, name);
    for (const int64_t end = offset + count; offset < end; r->window_count++) {
        r->windows[r->window_count] = start_of_run(size, offset, end - offset);
        offset += hc_box_cells(&r->windows[r->window_count]);
    }
    return HC_OK;
}

static hc_box part_in_block(const request *r, const hc_box *window, int block)
{
    const hc_box box = hc_partition_box(&r->partition, block);
    return hc_box_overlap(&box, window);
}

static int64_t cells_on_rank(const request *r, const hc_box *window, int rank)
{
    const int end = hc_partition_first_block(&r->partition, rank + 1);
    int64_t cells = 0;
    for (int block = hc_partition_first_block(&r->partition, rank); block < end; block++) {
        const hc_box part = part_in_block(r, window, block);
        cells += hc_box_cells(&part);
    }
    return cells;
}

static size_t packed_bytes(const request *r, int rank)
{
    int64_t cells = 0;
    for (int w = 0; w < r->window_count; w++) cells += cells_on_rank(r, &r->windows[w], rank);
    return (size_t)cells * (size_t)r->selection.count * r->info->precision;
}

// A copy between a rank's packing and the caller's values, in either direction.
typedef struct {
    const request *request;
    const void *from;
    void *to;
    bool is_packing;
    int64_t packed;    // values so far
    int64_t first_bad; // twice the least number of a cell that is not finite, plus 1 for NaN
} walk;

// Processors disagree about the sign and payload of a NaN.
static void unpack_row(const walk *w, int64_t start, int64_t cells)
{
    const int64_t step = w->request->selection.count;
    if (w->request->info->precision == HC_F32) {
        const float *from = (const float *)w->from + w->packed;
        float *to = (float *)w->to + start;
        for (int64_t i = 0; i < cells; i++) to[i * step] = isnan(from[i]) ? NAN : from[i];
    } else {
        const double *from = (const double *)w->from + w->packed;
        double *to = (double *)w->to + start;
        for (int64_t i = 0; i < cells; i++) to[i * step] = isnan(from[i]) ? (double)NAN : from[i];
    }
}

static void pack_row(walk *w, int64_t start, int64_t cells, int64_t first_cell)
{
    const int64_t step = w->request->selection.count;
    const bool is_f32 = w->request->info->precision == HC_F32;
    for (int64_t i = 0; i < cells; i++) {
        const int64_t at = start + i * step;
        const double value = is_f32 ? ((const float *)w->from)[at] : ((const double *)w->from)[at];
        if (!isfinite(value))
            w->first_bad = hc_lesser(w->first_bad, 2 * (first_cell + i) + (isnan(value) != 0));
        else if (is_f32)
            ((float *)w->to)[w->packed + i] = hc_narrow(value);
        else
            ((double *)w->to)[w->packed + i] = value;
    }
}

// The caller's values hold all of `frame`, with its first cell's component at `start`.
static void walk_part(walk *w, const hc_box *part, const hc_box *frame, int64_t start)
{
    if (!hc_box_cells(part)) return;
    const int64_t *size = w->request->partition.size, cells = hc_box_extent(part, 0);
    for (int64_t k = part->lo[2]; k < part->hi[2]; k++) {
        for (int64_t j = part->lo[1]; j < part->hi[1]; j++) {
            const int64_t row = j - frame->lo[1] + hc_box_extent(frame, 1) * (k - frame->lo[2]);
            const int64_t cell = part->lo[0] - frame->lo[0] + hc_box_extent(frame, 0) * row;
            const int64_t at = start + cell * w->request->selection.count;
            if (w->is_packing)
                pack_row(w, at, cells, part->lo[0] + size[0] * (j + size[1] * k));
            else
                unpack_row(w, at, cells);
            w->packed += cells;
        }
    }
}

static void walk_share(walk *w, int rank)
{
    const request *r = w->request;
    const int first = hc_partition_first_block(&r->partition, rank);
    const int end = hc_partition_first_block(&r->partition, rank + 1);
    int64_t window_start = 0;
    for (const hc_box *window = r->windows; window < r->windows + r->window_count; window++) {
        for (int component = 0; component < r->selection.count; component++) {
            int64_t start = window_start + component;
            for (int block = first; block < end; block++) {
                const hc_box part = part_in_block(r, window, block);
                walk_part(w, &part, r->own ? &part : window, start);
                if (r->own) start += hc_box_cells(&part) * r->selection.count;
            }
        }
        window_start += hc_box_cells(window) * r->selection.count;
    }
}

// Between this rank's packing and the simulation.
static hc_status move_share(const request *r, char *packed, bool is_store, hc_error *err)
{
    const int first = r->selection.first, end = first + r->selection.count;
    for (const hc_box *window = r->windows; window < r->windows + r->window_count; window++) {
        const size_t bytes = (size_t)cells_on_rank(r, window, r->info->rank) * r->info->precision;
        for (int component = first; component < end; component++, packed += bytes)
            HC_TRY(is_store ? hc_sim_write_window(r->sim, component, window, packed, err)
                            : hc_sim_read_window(r->sim, component, window, packed, err));
    }
    return HC_OK;
}

// Collective. The caller frees `*room`, whatever the outcome.
static hc_status make_room(const request *r, size_t bytes, const void *values, char **room,
                           hc_error *err)
{
    *room = malloc(bytes + 1);
    hc_status status = *room ? HC_OK : hc_fail_memory(err);
    if (bytes && !values) status = hc_fail(err, HC_INVALID, "the values of '%s' are NULL", r->name);
    return hc_comm_agree(hc_sim_get_comm(r->sim), status, err);
}

static hc_status gather(const request *r, void *values, hc_error *err)
{
    const int me = r->info->rank;
    const int first = r->own ? me : 0, end = r->own ? me + 1 : r->info->ranks;
    const size_t my_bytes = packed_bytes(r, me);
    size_t most_received = 0;
    for (int rank = first; rank < end; rank++)
        if (rank != me && packed_bytes(r, rank) > most_received)
            most_received = packed_bytes(r, rank);

    char *room;
    hc_status status = make_room(r, my_bytes + most_received, values, &room, err);
    if (!status) status = move_share(r, room, false, err);
    for (int rank = first; rank < end && !status; rank++) {
        char *share = rank == me ? room : room + my_bytes;
        if (!r->own) hc_comm_broadcast(hc_sim_get_comm(r->sim), rank, share, packed_bytes(r, rank));
        walk_share(&(walk){r, .from = share, .to = values}, rank);
    }
    free(room);
    return status;
}

static hc_status refuse_bad_cell(const request *r, int64_t first_bad, hc_error *err)
{
    hc_comm_reduce_i64(hc_sim_get_comm(r->sim), HC_COMM_MIN, &first_bad, 1);
    if (first_bad == INT64_MAX) return HC_OK;
    char cell[80];
    int length = 0;
    int64_t number = first_bad / 2;
    for (int axis = 0; axis < r->partition.dim; number /= r->partition.size[axis++])
        length += snprintf(cell + length, sizeof cell - (size_t)length, "%s%" PRId64,
                           axis ? ", " : "", number % r->partition.size[axis]);
    return hc_fail(err, HC_INVALID, "the value for '%s' at %s (%s) is %s, so nothing was stored",
                   r->name, r->selection.at_faces ? "side" : "cell", cell,
                   first_bad % 2 ? "NaN" : "infinite");
}

static hc_status store(const request *r, const void *values, hc_error *err)
{
    if (!r->selection.is_field)
        return hc_fail(err, HC_INVALID,
                       "'%s' is an output, worked out from the fields; store into those instead",
                       r->name);
    char *room;
    hc_status status = make_room(r, packed_bytes(r, r->info->rank), values, &room, err);
    if (!status) {
        walk packing = {r, .from = values, .to = room, .is_packing = true, .first_bad = INT64_MAX};
        walk_share(&packing, r->info->rank);
        status = refuse_bad_cell(r, packing.first_bad, err);
    }
    if (!status) status = move_share(r, room, true, err);
    free(room);
    return status;
}

hc_status hc_sim_gather(hc_sim *sim, const char *name, void *values, hc_error *err)
{
    request r;
    HC_TRY(request_all(sim, name, false, &r, err));
    return gather(&r, values, err);
}

hc_status hc_sim_scatter(hc_sim *sim, const char *name, const void *values, hc_error *err)
{
    request r;
    HC_TRY(request_all(sim, name, false, &r, err));
    return store(&r, values, err);
}

hc_status hc_sim_gather_box(hc_sim *sim, const char *name, const int64_t *lo, const int64_t *hi,
                            void *values, hc_error *err)
{
    request r;
    HC_TRY(request_box(sim, name, lo, hi, &r, err));
    return gather(&r, values, err);
}

hc_status hc_sim_scatter_box(hc_sim *sim, const char *name, const int64_t *lo, const int64_t *hi,
                             const void *values, hc_error *err)
{
    request r;
    HC_TRY(request_box(sim, name, lo, hi, &r, err));
    return store(&r, values, err);
}

hc_status hc_sim_gather_run(hc_sim *sim, const char *name, int64_t offset, int64_t count,
                            void *values, hc_error *err)
{
    request r;
    HC_TRY(request_run(sim, name, offset, count, &r, err));
    return gather(&r, values, err);
}

hc_status hc_sim_scatter_run(hc_sim *sim, const char *name, int64_t offset, int64_t count,
                             const void *values, hc_error *err)
{
    request r;
    HC_TRY(request_run(sim, name, offset, count, &r, err));
    return store(&r, values, err);
}

bool hc_sim_own_box(const hc_sim *sim, int index, int64_t lo[3], int64_t hi[3])
{
    const hc_piece *piece = &hc_sim_get_contents(sim)->piece;
    if (index < 0 || index >= piece->box_count) return false;
    memcpy(lo, piece->boxes[index].lo, sizeof piece->boxes[index].lo);
    memcpy(hi, piece->boxes[index].hi, sizeof piece->boxes[index].hi);
    return true;
}

hc_status hc_sim_read_own(hc_sim *sim, const char *name, void *values, hc_error *err)
{
    request r;
    HC_TRY(request_all(sim, name, true, &r, err));
    return gather(&r, values, err);
}

hc_status hc_sim_write_own(hc_sim *sim, const char *name, const void *values, hc_error *err)
{
    request r;
    HC_TRY(request_all(sim, name, true, &r, err));
    return store(&r, values, err);
}
