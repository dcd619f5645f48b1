#include "domain/mesh_share.h"

#include <inttypes.h>
#include <stdlib.h>

#include "domain/hilbert.h"

typedef struct {
    const hc_mesh *mesh;
    int slice;
    int64_t *order; ///< the cells along the curve
    int *owners;    ///< of each cell
    int *places;    ///< of each cell along the curve
    int *numbers;   ///< of each cell in the share being made, as its own or as a ghost
} cutter;

hc_share_table hc_mesh_share_table(hc_mesh_share *share, int slice, int index)
{
    const hc_share_counts *count = &share->count;
    const hc_share_table tables[HC_SHARE_TABLES] = {
        {(void **)&share->side_counts, count->first_ghost * sizeof *share->side_counts},
        {(void **)&share->first_sides, count->first_ghost / slice * sizeof *share->first_sides},
        // A vector that begins with the last side reads this far.
        {(void **)&share->neighbours, (count->sides + slice) * sizeof *share->neighbours},
        {(void **)&share->ghosts, count->ghosts * sizeof *share->ghosts},
        {(void **)&share->wanted, count->wanted * sizeof *share->wanted},
    };
    return tables[index];
}

hc_status hc_mesh_share_allocate(hc_mesh_share *share, int slice, hc_error *err)
{
    for (int k = 0; k < HC_SHARE_TABLES; k++) {
        const hc_share_table table = hc_mesh_share_table(share, slice, k);
        if (!(*table.memory = calloc(table.bytes + 1, 1))) return hc_fail_memory(err);
    }
    return HC_OK;
}

void hc_mesh_share_free(hc_mesh_share *share)
{
    for (int k = 0; k < HC_SHARE_TABLES; k++) free(*hc_mesh_share_table(share, 1, k).memory);
    free(share->cell_numbers);
    free(share->side_numbers);
    *share = (hc_mesh_share){0};
}

static int64_t sides_of(const hc_mesh *mesh, int64_t cell)
{
    return mesh->first_side[cell + 1] - mesh->first_side[cell];
}

// The share that owns the cell across a side, if that is another; else -1.
static int peer_across(const cutter *c, int64_t cell, int64_t side)
{
    const int64_t other = hc_mesh_across(c->mesh, side);
    return other == HC_WALL || c->owners[other] == c->owners[cell] ? -1 : c->owners[other];
}

static int64_t count_foreign_sides(const cutter *c, int64_t cell)
{
    int64_t count = 0;
    for (int64_t side = c->mesh->first_side[cell]; side < c->mesh->first_side[cell + 1]; side++)
        count += peer_across(c, cell, side) >= 0;
    return count;
}

// Puts the core first, and returns the number of sides that other shares lie across.
static int64_t list_cells(const cutter *c, const int64_t *cells, bool is_alone,
                          hc_mesh_share *share)
{
    hc_share_counts *count = &share->count;
    int64_t foreign = 0, edge = count->owned;
    for (int64_t k = 0; k < count->owned; k++) {
        const int64_t here = is_alone ? 0 : count_foreign_sides(c, cells[k]);
        share->cell_numbers[here ? --edge : count->core++] = cells[k];
        count->sides += sides_of(c->mesh, cells[k]);
        foreign += here;
    }
    if (count->core < count->owned) count->core -= count->core % c->slice;
    count->first_ghost = hc_round_up(count->owned, c->slice);
    return foreign;
}

static void sort_slices(const cutter *c, hc_mesh_share *share)
{
    int64_t *cells = share->cell_numbers;
    for (int64_t k = 0; k < share->count.owned; k++) {
        const int64_t cell = cells[k], sides = sides_of(c->mesh, cell);
        int64_t to = k;
        for (; to % c->slice && sides_of(c->mesh, cells[to - 1]) < sides; to--)
            cells[to] = cells[to - 1];
        cells[to] = cell;
    }
    for (int64_t k = 0; k < share->count.owned; k++) c->numbers[cells[k]] = (int)k;
}

static int by_peer_then_cell(const void *first, const void *second)
{
    const hc_shared_cell *a = first, *b = second;
    return a->peer != b->peer ? a->peer - b->peer : a->cell - b->cell;
}

// Lists either the ghosts or the wanted cells, once each, by their places on the curve.
static int64_t list_shared(const cutter *c, const hc_mesh_share *share, bool ghosts,
                           hc_shared_cell *list)
{
    int64_t found = 0, kept = 0;
    for (int64_t k = share->count.core; k < share->count.owned; k++) {
        const int64_t cell = share->cell_numbers[k];
        for (int64_t side = c->mesh->first_side[cell]; side < c->mesh->first_side[cell + 1]; side++)
            if (peer_across(c, cell, side) >= 0)
                list[found++] =
                    (hc_shared_cell){peer_across(c, cell, side),
                                     c->places[ghosts ? hc_mesh_across(c->mesh, side) : cell]};
    }
    qsort(list, (size_t)found, sizeof *list, by_peer_then_cell);
    for (int64_t k = 0; k < found; k++)
        if (!kept || by_peer_then_cell(&list[kept - 1], &list[k])) list[kept++] = list[k];
    return kept;
}

static void number_shared(const cutter *c, hc_mesh_share *share)
{
    share->count.ghosts = list_shared(c, share, true, share->ghosts);
    share->count.wanted = list_shared(c, share, false, share->wanted);
    for (int64_t k = 0; k < share->count.ghosts; k++) {
        int *cell = &share->ghosts[k].cell;
        *cell = c->numbers[c->order[*cell]] = (int)(share->count.first_ghost + k);
    }
    for (int64_t k = 0; k < share->count.wanted; k++)
        share->wanted[k].cell = c->numbers[c->order[share->wanted[k].cell]];
}

static void lay_out_sides(const cutter *c, hc_mesh_share *share)
{
    const hc_mesh *mesh = c->mesh;
    const int64_t *cells = share->cell_numbers;
    int64_t next = 0;
    for (int64_t first = 0; first < share->count.owned; first += c->slice) {
        const int64_t end = hc_lesser(first + c->slice, share->count.owned);
        share->first_sides[first / c->slice] = next;
        for (int64_t k = first; k < end; k++)
            share->side_counts[k] = (unsigned short)sides_of(mesh, cells[k]);
        for (int row = 0; row < share->side_counts[first]; row++)
            for (int64_t k = first; k < end && row < share->side_counts[k]; k++, next++) {
                const int64_t side = share->side_numbers[next] = mesh->first_side[cells[k]] + row;
                const int64_t other = hc_mesh_across(mesh, side);
                share->neighbours[next] = other == HC_WALL
                                              ? ~mesh->faces[mesh->sides[side] / 2].label
                                              : c->numbers[other];
            }
    }
}

static hc_status make_share(const cutter *c, int64_t first, int64_t end, hc_mesh_share *share,
                            hc_error *err)
{
    hc_share_counts *count = &share->count;
    count->owned = end - first;
    if (!(share->cell_numbers = calloc((size_t)count->owned + 1, sizeof(int64_t))))
        return hc_fail_memory(err);
    count->ghosts = count->wanted =
        list_cells(c, c->order + first, count->owned == c->mesh->cell_count, share);
    HC_TRY(hc_mesh_share_allocate(share, c->slice, err));
    if (!(share->side_numbers = malloc(((size_t)count->sides + 1) * sizeof(int64_t))))
        return hc_fail_memory(err);
    sort_slices(c, share);
    number_shared(c, share);
    lay_out_sides(c, share);
    return HC_OK;
}

static int64_t start_of_share(const hc_partition *partition, int share)
{
    return hc_partition_slice_start(partition, 0, hc_partition_first_block(partition, share));
}

static hc_status cut(const cutter *c, const hc_partition *partition, hc_mesh_share *shares,
                     hc_error *err)
{
    const hc_mesh *mesh = c->mesh;
    for (int64_t cell = 0; cell < mesh->cell_count; cell++)
        if (sides_of(mesh, cell) > HC_MAX_CELL_FACES)
            return hc_fail(err, HC_INVALID, "cell %" PRId64 " has more than %d faces", cell,
                           HC_MAX_CELL_FACES);
    HC_TRY(hc_hilbert_order(mesh->dim, (const double(*)[HC_AXES])mesh->sites, mesh->cell_count,
                            c->order, err));
    for (int s = 0; s < partition->ranks; s++) {
        const int64_t end = start_of_share(partition, s + 1);
        for (int64_t k = start_of_share(partition, s); k < end; k++) {
            c->owners[c->order[k]] = s;
            c->places[c->order[k]] = (int)k;
        }
    }
    for (int s = 0; s < partition->ranks; s++)
        HC_TRY(make_share(c, start_of_share(partition, s), start_of_share(partition, s + 1),
                          &shares[s], err));
    return HC_OK;
}

hc_status hc_mesh_cut(const hc_mesh *mesh, const hc_partition *partition, int slice,
                      hc_mesh_share *shares, hc_error *err)
{
    const size_t count = (size_t)mesh->cell_count;
    const cutter c = {mesh,
                      slice,
                      calloc(count, sizeof *c.order),
                      calloc(count, sizeof *c.owners),
                      calloc(count, sizeof *c.places),
                      calloc(count, sizeof *c.numbers)};
    const hc_status status = c.order && c.owners && c.places && c.numbers
                                 ? cut(&c, partition, shares, err)
                                 : hc_fail_memory(err);
    free(c.order);
    free(c.owners);
    free(c.places);
    free(c.numbers);
    return status;
}
