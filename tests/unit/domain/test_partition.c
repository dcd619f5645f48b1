// Choosing and checking splits, and dealing out cells and blocks.
#include "testing.h"

#include "domain/partition.h"

static void expect_split(hc_partition partition, int x, int y, int z)
{
    hc_error err;
    assert_ok(hc_partition_settle(&partition, &err), err);
    const int *split = partition.split;
    if (split[0] != x || split[1] != y || split[2] != z)
        fail_msg("split %d x %d x %d, not %d x %d x %d", split[0], split[1], split[2], x, y, z);
}

static void expect_refusal(hc_partition partition, const char *cause)
{
    hc_error err;
    assert_int_equal(hc_partition_settle(&partition, &err), HC_INVALID);
    assert_contains(err.message, cause);
}

static void the_choice_has_little_surface_and_long_rows(void **state)
{
    (void)state;
    expect_split((hc_partition){2, {512, 512}, .ranks = 1}, 1, 1, 1);
    expect_split((hc_partition){2, {512, 512}, .ranks = 2}, 1, 2, 1);
    expect_split((hc_partition){2, {600, 512}, .ranks = 2}, 1, 2, 1);
    expect_split((hc_partition){2, {512, 512}, .ranks = 4}, 2, 2, 1);
    expect_split((hc_partition){2, {512, 512}, .ranks = 6}, 2, 3, 1);
    expect_split((hc_partition){2, {512, 512}, .ranks = 7}, 1, 7, 1);
    expect_split((hc_partition){2, {512, 512}, {true, true}, .ranks = 4}, 1, 4, 1);
    expect_split((hc_partition){2, {4096, 64}, .ranks = 4}, 4, 1, 1);
    expect_split((hc_partition){3, {64, 64, 1}, .ranks = 4}, 2, 2, 1);
    expect_split((hc_partition){1, {1LL << 40}, .ranks = 100003}, 100003, 1, 1);
}

static void a_cube_goes_from_slabs_to_pencils_to_boxes(void **state)
{
    (void)state;
    hc_partition cube = {3, {256, 256, 256}, {true, true, true}};
    static const int choices[][4] = {{2, 1, 1, 2},  {4, 1, 1, 4},  {7, 1, 1, 7},   {8, 1, 2, 4},
                                     {16, 1, 4, 4}, {64, 1, 8, 8}, {512, 4, 8, 16}};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        cube.ranks = choices[i][0];
        expect_split(cube, choices[i][1], choices[i][2], choices[i][3]);
    }
    expect_split((hc_partition){3, {64, 64, 64}, .ranks = 8}, 1, 2, 4);
    expect_split((hc_partition){3, {64, 64, 64}, .ranks = 64}, 2, 4, 8);
    expect_split((hc_partition){3, {128, 64, 64}, .ranks = 2}, 1, 1, 2);
    expect_split((hc_partition){3, {1024, 32, 32}, .ranks = 4}, 4, 1, 1);
    expect_split((hc_partition){3, {256, 256, 4}, .ranks = 2}, 1, 2, 1);
}

static void a_small_grid_uses_as_many_ranks_as_it_can(void **state)
{
    (void)state;
    expect_split((hc_partition){1, {3}, .ranks = 5}, 3, 1, 1);
    expect_split((hc_partition){2, {4, 4}, .ranks = 7}, 2, 3, 1);
    expect_split((hc_partition){2, {1, 1}, .ranks = 7}, 1, 1, 1);
}

static void a_given_split_is_kept_or_refused(void **state)
{
    (void)state;
    expect_split((hc_partition){2, {8, 8}, .split = {3, 2, 0}, .ranks = 4}, 3, 2, 1);
    expect_split((hc_partition){1, {8}, .split = {8, 1, 1}, .ranks = 1}, 8, 1, 1);
    expect_split((hc_partition){2, {8, 8}, .split = {0, 0, 1}, .ranks = 2}, 1, 2, 1);
    expect_refusal((hc_partition){2, {8, 8}, .split = {1, 9}, .ranks = 1}, "along y (9)");
    expect_refusal((hc_partition){2, {8, 8}, .split = {1, 1}, .ranks = 2}, "fewer blocks (1)");
    expect_refusal((hc_partition){2, {8, 8}, .split = {2, 2, 2}, .ranks = 1}, "grid is 2D");
    expect_refusal((hc_partition){2, {8, 8}, .split = {4}, .ranks = 1}, "no blocks along y");
    expect_refusal((hc_partition){1, {8}, .split = {-2}, .ranks = 1}, "no blocks along x");
    expect_refusal((hc_partition){2, {8, 0}, .ranks = 1}, "no cells along y");
    const int huge = 1 << 30;
    expect_refusal((hc_partition){3, {huge, huge, huge}, .split = {huge, huge, huge}, .ranks = 2},
                   "limit is 8192");
}

static void check_cover(const hc_partition *p)
{
    const int blocks = hc_partition_blocks(p);
    int64_t cells = 0;
    for (int block = 0; block < blocks; block++) {
        const hc_box box = hc_partition_box(p, block);
        int slice[HC_AXES];
        for (int axis = 0; axis < HC_AXES; axis++) {
            const int64_t fair = p->size[axis] / p->split[axis];
            assert_in_range(hc_box_extent(&box, axis), fair, fair + 1);
            slice[axis] = hc_partition_slice_of(p, axis, box.lo[axis]);
            assert_int_equal(hc_partition_slice_of(p, axis, box.hi[axis] - 1), slice[axis]);
        }
        assert_int_equal(hc_partition_block_at(p, slice), block);
        cells += hc_box_cells(&box);

        const int owner = hc_partition_owner(p, block);
        assert_in_range(block, hc_partition_first_block(p, owner),
                        hc_partition_first_block(p, owner + 1) - 1);
    }
    assert_int_equal(cells, p->size[0] * p->size[1] * p->size[2]);
    assert_int_equal(hc_partition_first_block(p, 0), 0);
    assert_int_equal(hc_partition_first_block(p, p->ranks), blocks);
}

static void blocks_cover_the_grid_evenly(void **state)
{
    (void)state;
    const hc_partition grids[] = {{1, {5}, .ranks = 1},
                                  {2, {101, 103}, .ranks = 1},
                                  {2, {61, 47}, .split = {7, 5}},
                                  {3, {7, 6, 5}, .ranks = 1},
                                  {2, {(1LL << 40) + 1, 3}, .ranks = 1}};
    for (size_t i = 0; i < sizeof grids / sizeof *grids; i++) {
        for (int ranks = 1; ranks <= 35; ranks++) {
            hc_partition partition = grids[i];
            partition.ranks = ranks;
            hc_error err;
            assert_ok(hc_partition_settle(&partition, &err), err);
            check_cover(&partition);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_choice_has_little_surface_and_long_rows),
        cmocka_unit_test(a_cube_goes_from_slabs_to_pencils_to_boxes),
        cmocka_unit_test(a_small_grid_uses_as_many_ranks_as_it_can),
        cmocka_unit_test(a_given_split_is_kept_or_refused),
        cmocka_unit_test(blocks_cover_the_grid_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
