// Which GPUs each rank takes, on pretend machines.
// ranks: 1 4
// compiler: quick-cc
#include "ranks.h"

#include "comm/private.h"
#include "pretend_gpus.h"
#include "sim/private.h"

const hc_device_ops hc_cuda_ops = PRETEND_CUDA_OPS;

enum { RANKS = 4 };

static const char *const one_field = "grid 8, 8; field u = 0; step { u += 1 }";

static int reset_machine(void **state)
{
    (void)state;
    pretend = (pretend_machine){.gpus = "ABCD"};
    return unsetenv("HALOCLINE_GPUS");
}

static void show_each_rank(const char *a, const char *b, const char *c, const char *d)
{
    pretend.gpus = (const char *[RANKS]){a, b, c, d}[hc_comm_rank(world)];
}

static hc_status create(int blocks, int64_t side, hc_sim **sim)
{
    const hc_options options = {.model_text = one_field,
                                .size = {side, side},
                                .backend = HC_CUDA,
                                .split = {blocks, blocks > 0}};
    return hc_sim_create(&options, sim, &err);
}

// `expected` has the letters of all ranks' GPUs in turn.
static void assert_takes(int blocks, const char *expected)
{
    hc_sim *sim;
    assert_ok(create(blocks, 32, &sim), err);
    const hc_sim_info *info = hc_sim_get_info(sim);
    assert_int_equal(info->placement_count, strlen(expected));
    for (int k = 0; k < info->placement_count; k++) {
        const hc_placement *placement = &info->placements[k];
        assert_string_equal(placement->bus, ((char[]){expected[k], 0}));
        assert_int_equal(placement->rank, info->ranks > 1 ? k : 0);
        assert_true(placement->host[0]);
        if (placement->rank == info->rank)
            assert_int_equal(pretend.gpus[placement->gpu], expected[k]);
    }
    hc_sim_destroy(sim);
}

static void assert_refused(int blocks, int64_t side, hc_status status, const char *reason)
{
    hc_sim *sim;
    assert_int_equal(create(blocks, side, &sim), status);
    assert_contains(err.message, reason);
}

static void assert_plans(int64_t side, const char *expected)
{
    char *text;
    const hc_options options = {.model_text = one_field, .size = {side, side}};
    assert_ok(hc_check(&options, false, &text, &err), err);
    assert_contains(text, expected);
    free(text);
}

static void a_lone_rank_takes_the_gpus_that_its_problem_can_fill(void **state)
{
    (void)state;
    assert_takes(0, "A");
    assert_plans(4096, "on 1 rank\n");
    assert_plans(6000, "on 2 GPUs\n");
    assert_plans(100000, "on 4 GPUs\n");
}

static void a_split_takes_at_most_a_gpu_for_each_block(void **state)
{
    (void)state;
    assert_takes(1, "A");
    assert_takes(3, "ABC");
    assert_takes(7, "ABCD");
    pretend.gpus = "ABCDEFGHIJKLMNOPQRST";
    assert_takes(20, "ABCDEFGHIJKLMNOP");
}

static void only_gpus_like_the_first_join_it(void **state)
{
    (void)state;
    pretend.gpus = "AbCdE";
    assert_takes(8, "ACE");
    setenv("HALOCLINE_GPUS", "3,2,1", 1);
    assert_takes(8, "db");
}

static void the_setting_orders_and_repeats_a_lone_ranks_gpus(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"2", "C"}, {"3,0", "DA"}, {"1,1,2", "BBC"}, {" 2 , 1 ", "CB"}, {"", "ABCD"}};
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        setenv("HALOCLINE_GPUS", cases[index][0], 1);
        assert_takes(4, cases[index][1]);
    }
}

static void a_bad_setting_on_one_rank_stops_all(void **state)
{
    (void)state;
    static const char *const settings[] = {"4", "-1", "0,", ",0", "0,,1", "all", "0;1", "1.5"};
    for (size_t index = 0; index < sizeof settings / sizeof *settings; index++) {
        if (hc_comm_rank(world) == hc_comm_size(world) - 1)
            setenv("HALOCLINE_GPUS", settings[index], 1);
        assert_refused(0, 8, HC_INVALID, "numbers from 0 to 3");
        assert_contains(err.message, settings[index]);

        // A slip of the pen must not send the run to the CPU.
        hc_device *device;
        assert_int_equal(hc_device_open(world, (hc_device_request){HC_AUTO_BACKEND}, &device, &err),
                         HC_INVALID);
    }
}

// A field of this many cells squared fits in two pretend GPUs, but not in one.
enum { SIDE_FOR_TWO = 3600 };

static void each_of_a_lone_ranks_gpus_must_have_room(void **state)
{
    (void)state;
    hc_sim *sim;
    assert_refused(1, SIDE_FOR_TWO, HC_FAILED, "of GPU memory");
    assert_ok(create(2, SIDE_FOR_TWO, &sim), err);
    hc_sim_destroy(sim);

    pretend.full_gpu = 'C';
    assert_takes(2, "AB");
    assert_refused(4, 32, HC_FAILED, "of GPU memory");
    setenv("HALOCLINE_GPUS", "1,1", 1);
    assert_refused(2, SIDE_FOR_TWO, HC_FAILED, "of GPU memory");
}

static void tables_of_terms_give_way_when_memory_is_short(void **state)
{
    (void)state;
    enum { ROOMY = 32, TIGHT = 1560 }; // three arrays of that fit, and four do not
    setenv("HALOCLINE_SHAPE", "terms=1", true);
    for (int side = ROOMY; side <= TIGHT; side += TIGHT - ROOMY) {
        const hc_options options = {.model_text =
                                        "grid 8, 8; boundary periodic; field u = 1; field rho = 4\n"
                                        "step { u = u[X] / rho }; monitor m = max(u)",
                                    .size = {side, side},
                                    .backend = HC_CUDA,
                                    .fuse = 1};
        hc_sim *sim;
        assert_ok(hc_sim_create(&options, &sim, &err), err);
        assert_int_equal(sim->setup->plan->terms.count, side == ROOMY);
        assert_ok(hc_sim_advance(sim, 1, &err), err);
        assert_true(hc_sim_get_state(sim)->monitors[0] == 0.25);
        hc_sim_destroy(sim);
    }
    unsetenv("HALOCLINE_SHAPE");
}

static void ranks_take_one_gpu_each_in_turn(void **state)
{
    (void)state;
    pretend.gpus = "ABCDEFGH";
    assert_takes(8, "ABCD");
    assert_plans(100000, "on 4 ranks\n");
    pretend.gpus = "ABC";
    assert_takes(0, "ABCA");
    pretend.gpus = "A";
    assert_takes(0, "AAAA");
}

static void ranks_take_turns_with_those_that_see_the_same(void **state)
{
    (void)state;
    show_each_rank("D", "C", "B", "A");
    assert_takes(0, "DCBA");
    show_each_rank("AB", "CD", "AB", "CD");
    assert_takes(0, "ACBD");
    show_each_rank("AB", "C", "AB", "AB");
    assert_takes(0, "ACBA");
}

static void the_setting_orders_and_repeats_the_ranks_gpus(void **state)
{
    (void)state;
    setenv("HALOCLINE_GPUS", "3,1", 1);
    assert_takes(0, "DBDB");
    setenv("HALOCLINE_GPUS", "0,0,2,2", 1);
    assert_takes(0, "AACC");
}

static void a_rank_without_a_gpu_sends_all_to_the_cpu(void **state)
{
    (void)state;
    show_each_rank("A", "B", "", "D");
    assert_refused(0, 8, HC_FAILED, "sees no GPU");
    hc_device *device;
    assert_ok(hc_device_open(world, (hc_device_request){HC_AUTO_BACKEND}, &device, &err), err);
    assert_false(hc_device_get_info(device)->queued);
    hc_device_close(device);
}

static void ranks_that_share_a_gpu_share_its_room(void **state)
{
    (void)state;
    hc_sim *sim;
    pretend.gpus = "AB";
    assert_ok(create(0, SIDE_FOR_TWO, &sim), err);
    hc_sim_destroy(sim);
    show_each_rank("A", "B", "B", "B");
    assert_refused(0, SIDE_FOR_TWO, HC_FAILED, "for the 3 ranks on one GPU");
}

// Taking turns by the rank in the job would put both of a node's ranks on its first GPU.
static void ranks_dealt_round_the_nodes_use_all_their_gpus(void **state)
{
    (void)state;
    hc_comm *comm;
    assert_ok(hc_comm_create(NULL, &comm, &err), err);
    hc_comm *node = comm->node;
    MPI_Comm_free(&node->mpi);
    MPI_Comm_split(comm->mpi, comm->rank % 2, comm->rank, &node->mpi);
    MPI_Comm_rank(node->mpi, &node->rank);
    MPI_Comm_size(node->mpi, &node->size);

    // The same letters on both nodes, so that only the nodes tell the ranks apart.
    pretend.gpus = "AB";
    hc_device *device;
    hc_placement placements[RANKS];
    assert_ok(hc_device_open(comm, (hc_device_request){HC_CUDA}, &device, &err), err);
    hc_device_gather_placements(device, placements);
    for (int rank = 0; rank < RANKS; rank++) assert_int_equal(placements[rank].gpu, rank / 2);
    hc_device_close(device);
    hc_comm_destroy(comm);
}

#define TEST(name) cmocka_unit_test_setup(name, reset_machine)

int main(int argc, char **argv)
{
    const struct CMUnitTest alone[] = {
        TEST(a_lone_rank_takes_the_gpus_that_its_problem_can_fill),
        TEST(a_split_takes_at_most_a_gpu_for_each_block),
        TEST(only_gpus_like_the_first_join_it),
        TEST(the_setting_orders_and_repeats_a_lone_ranks_gpus),
        TEST(a_bad_setting_on_one_rank_stops_all),
        TEST(each_of_a_lone_ranks_gpus_must_have_room),
        TEST(tables_of_terms_give_way_when_memory_is_short),
    };
    const struct CMUnitTest together[] = {
        TEST(ranks_take_one_gpu_each_in_turn),
        TEST(ranks_take_turns_with_those_that_see_the_same),
        TEST(the_setting_orders_and_repeats_the_ranks_gpus),
        TEST(a_bad_setting_on_one_rank_stops_all),
        TEST(a_rank_without_a_gpu_sends_all_to_the_cpu),
        TEST(ranks_that_share_a_gpu_share_its_room),
        TEST(ranks_dealt_round_the_nodes_use_all_their_gpus),
    };
    start_ranks(argc, argv);
    return stop_ranks(hc_comm_size(world) == RANKS ? cmocka_run_group_tests(together, NULL, NULL)
                                                   : cmocka_run_group_tests(alone, NULL, NULL));
}
