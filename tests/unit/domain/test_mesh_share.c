// Cutting a mesh into shares, which together must give the mesh back.
#include "testing.h"

#include <stdlib.h>

#include "domain/mesh_share.h"
#include "mesh/voronoi.h"

enum { MOST_SHARES = 7, MOST_CELLS = 1000 };

typedef struct {
    const hc_mesh *mesh;
    int slice, count;
    hc_mesh_share shares[MOST_SHARES];
} cutting;

static hc_error err;

static void check_cover(const cutting *cut)
{
    int owners[MOST_CELLS] = {0};
    for (const hc_mesh_share *share = cut->shares; share < cut->shares + cut->count; share++) {
        const hc_share_counts *count = &share->count;
        assert_int_equal(count->first_ghost, hc_round_up(count->owned, cut->slice));
        assert_true(count->core == count->owned || count->core % cut->slice == 0);
        for (int64_t k = 0; k < count->owned; k++) owners[share->cell_numbers[k]]++;
        for (int64_t k = count->owned; k < count->first_ghost; k++)
            assert_int_equal(share->side_counts[k], 0);
    }
    for (int64_t cell = 0; cell < cut->mesh->cell_count; cell++) assert_int_equal(owners[cell], 1);
}

// Fills `numbers` with the input's number for each cell and ghost, as an exchange would.
static void exchange_numbers(const cutting *cut, int receiver, int64_t *numbers)
{
    const hc_mesh_share *share = &cut->shares[receiver];
    memcpy(numbers, share->cell_numbers, share->count.owned * sizeof *numbers);
    int64_t received = 0;
    for (int sender = 0; sender < cut->count; sender++) {
        const hc_mesh_share *theirs = &cut->shares[sender];
        for (int64_t k = 0; k < theirs->count.wanted; k++) {
            const hc_shared_cell wanted = theirs->wanted[k];
            assert_int_not_equal(wanted.peer, sender);
            assert_true(!k || wanted.peer >= theirs->wanted[k - 1].peer);
            assert_in_range(wanted.cell, theirs->count.core, theirs->count.owned - 1);
            if (wanted.peer != receiver) continue;
            assert_true(received < share->count.ghosts);
            assert_int_equal(share->ghosts[received].peer, sender);
            assert_int_equal(share->ghosts[received].cell, share->count.first_ghost + received);
            numbers[share->ghosts[received++].cell] = theirs->cell_numbers[wanted.cell];
        }
    }
    assert_int_equal(received, share->count.ghosts);
}

static void check_side(const cutting *cut, const hc_mesh_share *share, const int64_t *numbers,
                       int64_t cell, int row, int64_t position)
{
    const int64_t number = cut->mesh->first_side[numbers[cell]] + row;
    const hc_side side = hc_mesh_side(cut->mesh, number);
    const int neighbour = share->neighbours[position];
    assert_int_equal(share->side_numbers[position], number);
    if (side.across == HC_WALL) {
        assert_int_equal(~neighbour, side.label);
        return;
    }
    const hc_share_counts *count = &share->count;
    assert_in_range(neighbour, 0,
                    (cell < count->core ? count->owned : count->first_ghost + count->ghosts) - 1);
    assert_int_equal(numbers[neighbour], side.across);
}

// Walks the rows of each slice, as a kernel does.
static void check_sides(const cutting *cut, int index)
{
    const hc_mesh_share *share = &cut->shares[index];
    const int64_t *first_side = cut->mesh->first_side;
    int64_t numbers[2 * MOST_CELLS], position = 0;
    bool is_read[2 * MOST_CELLS] = {0};
    memset(numbers, -1, sizeof numbers);
    exchange_numbers(cut, index, numbers);
    for (int64_t k = 0; k < share->count.owned; k++) {
        assert_int_equal(share->side_counts[k],
                         first_side[numbers[k] + 1] - first_side[numbers[k]]);
        assert_true(k % cut->slice == 0 || share->side_counts[k] <= share->side_counts[k - 1]);
    }
    for (int64_t first = 0; first < share->count.owned; first += cut->slice) {
        assert_int_equal(share->first_sides[first / cut->slice], position);
        for (int row = 0; row < share->side_counts[first]; row++)
            for (int64_t k = first; k < first + cut->slice && row < share->side_counts[k]; k++) {
                check_side(cut, share, numbers, k, row, position);
                is_read[hc_greater(share->neighbours[position++], 0)] = true;
            }
    }
    assert_int_equal(position, share->count.sides);
    for (int64_t k = 0; k < share->count.ghosts; k++) assert_true(is_read[share->ghosts[k].cell]);
}

// Returns the cells in all the cores.
static int64_t check_cut(const hc_mesh *mesh, int shares, int blocks, int slice)
{
    hc_partition partition = {1, {mesh->cell_count}, .split = {blocks}, .ranks = shares};
    cutting cut = {mesh, slice, shares};
    assert_ok(hc_partition_settle(&partition, &err), err);
    assert_ok(hc_mesh_cut(mesh, &partition, slice, cut.shares, &err), err);
    check_cover(&cut);
    for (int s = 0; s < shares; s++) check_sides(&cut, s);
    int64_t core = 0;
    for (int s = 0; s < shares; s++) {
        core += cut.shares[s].count.core;
        hc_mesh_share_free(&cut.shares[s]);
    }
    return core;
}

static hc_mesh random_mesh(const int64_t size[HC_AXES], bool periodic)
{
    hc_sites sites = {size[2] > 1 ? 3 : 2, .length = {1, 1, 1}, .periodic = {periodic, periodic}};
    hc_mesh mesh = {0};
    assert_ok(hc_sites_generate(&sites, HC_RANDOM, size, 0, 1, &err), err);
    assert_ok(hc_voronoi_mesh(&sites, 1, &mesh, &err), err);
    free(sites.points);
    return mesh;
}

static void shares_give_the_mesh_back(void **state)
{
    (void)state;
    static const int64_t sizes[][HC_AXES] = {{1, 1, 1}, {2, 1, 1},   {8, 8, 1},
                                             {1, 1, 3}, {31, 29, 1}, {7, 8, 9}};
    for (size_t k = 0; k < 2 * sizeof sizes / sizeof *sizes; k++) {
        hc_mesh mesh = random_mesh(sizes[k / 2], k % 2);
        for (int shares = 1; shares <= MOST_SHARES; shares++) {
            check_cut(&mesh, shares, 0, 8);
            check_cut(&mesh, shares, mesh.cell_count > 11 ? 11 : 0, 32);
        }
        hc_mesh_free(&mesh);
    }
}

static void most_cells_are_in_a_core(void **state)
{
    (void)state;
    hc_mesh mesh = random_mesh((int64_t[]){31, 29, 1}, false);
    assert_int_equal(check_cut(&mesh, 1, 5, 8), mesh.cell_count);
    assert_true(check_cut(&mesh, 4, 0, 8) > mesh.cell_count * 3 / 4);
    hc_mesh_free(&mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_give_the_mesh_back),
        cmocka_unit_test(most_cells_are_in_a_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
