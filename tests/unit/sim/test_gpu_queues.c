// In whatever order the pretend GPUs take their queued work, they must give the bits of one block
// on the CPU. A lone rank drives several of them, and otherwise each rank drives one.
// ranks: 1 2 3
// compiler: quick-cc
#include "ranks.h"

#include "comm/alone.h"
#include "halocline/cells.h"
#include "halocline/probes.h"
#include "pretend_gpus.h"

const hc_device_ops hc_cuda_ops = PRETEND_CUDA_OPS;

static int rank, ranks;

// A lone rank has three layouts of cards, with and without peer access. Several have two
// transports.
static int layouts(void) { return ranks == 1 ? 6 : 2; }

static hc_sim *create_on_gpus(hc_options options, int layout)
{
    static const char *const cards[] = {"AB", "ABC", "ABCD"};
    pretend = (pretend_machine){.gpus = cards[layout % 3], .lacks_peer_access = layout % 2};
    options.backend = HC_CUDA;
    options.transport = ranks == 1 ? NULL : layout ? "mpi" : "ipc";
    hc_sim *sim;
    assert_ok(hc_sim_create(&options, &sim, &err), err);
    const hc_sim_info *info = hc_sim_get_info(sim);
    if (info->placement_count > 1)
        assert_string_equal(info->transport, ranks == 1 ? "peer" : options.transport);
    return sim;
}

static void choose_schedule(const hc_sim *sim, int index)
{
    pretend_choose_schedule(world, hc_sim_get_info(sim)->placement_count / ranks, index);
}

typedef struct {
    hc_options options;
    int steps;         ///< in each leg
    const char *param; ///< set before each leg, if there is one
    double value;      ///< for the first leg
    double factor;     ///< from each leg to the next
    bool stops;        ///< every leg ends early
} trial;

enum { LEGS = PRETEND_ORDERS + 2 };

typedef struct {
    int64_t step;
    hc_hash arrays, monitors, rows;
} outcome;

typedef struct {
    const hc_sim_info *info;
    hc_hash hash;
} row_digest;

// Row by row, as the batches differ.
static hc_status digest_rows(const hc_probe_rows *rows, void *user, hc_error *unused)
{
    (void)unused;
    row_digest *digest = user;
    for (int64_t row = 0; row < rows->count; row++)
        for (int p = 0; p < digest->info->probe_count; p++) {
            const hc_probe *probe = &digest->info->probes[p];
            const int64_t width = probe->points * probe->quantity.components;
            digest->hash =
                hc_hash_bytes(digest->hash, rows->values[p] + row * width, width * sizeof(double));
        }
    return HC_OK;
}

// Every other leg ends by storing the first field back to front.
static outcome run_leg(hc_sim *sim, const trial *run, int leg)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const hc_sim_state *state = hc_sim_get_state(sim);
    double value = run->value;
    for (int k = 0; k < leg; k++) value *= run->factor;
    if (run->param) assert_ok(hc_sim_set(sim, run->param, value, &err), err);
    row_digest digest = {info};
    hc_sim_listen(sim, digest_rows, &digest);
    assert_ok(hc_sim_advance(sim, run->steps, &err), err);
    hc_sim_listen(sim, NULL, NULL);
    assert_int_equal(state->stopped, run->stops);

    outcome seen = {state->step, .rows = digest.hash};
    int monitors = 0;
    for (int k = 0; k < info->monitor_count; k++) monitors += info->monitors[k].components;
    seen.monitors = hc_hash_bytes(seen.monitors, state->monitors, monitors * sizeof(double));
    for (int k = info->array_count - 1; k >= 0; k--) {
        const size_t size = info->precision * (size_t)info->arrays[k].components;
        const size_t bytes = size * info->size[0] * info->size[1] * info->size[2];
        char *values = malloc(2 * bytes);
        if (!values) abort();
        assert_ok(hc_sim_gather(sim, info->arrays[k].name, values, &err), err);
        seen.arrays = hc_hash_bytes(seen.arrays, values, bytes);
        if (k == 0 && leg % 2) {
            for (size_t at = 0; at < bytes; at += size)
                memcpy(values + 2 * bytes - size - at, values + at, size);
            assert_ok(hc_sim_scatter(sim, info->arrays[k].name, values + bytes, &err), err);
        }
        free(values);
    }
    return seen;
}

static void run_on_one_cpu_block(const trial *run, outcome outcomes[LEGS])
{
    hc_options options = run->options;
    memset(options.split, 0, sizeof options.split);
    options.communicator = hc_comm_self();
    options.threads = options.fuse = 1;
    hc_status status = HC_OK;
    if (rank == 0) {
        hc_sim *sim;
        status = hc_sim_create(&options, &sim, &err);
        for (int leg = 0; leg < LEGS && !status; leg++) outcomes[leg] = run_leg(sim, run, leg);
        hc_sim_destroy(sim);
    }
    assert_ok(hc_comm_agree_asleep(world, status, &err), err);
    hc_comm_broadcast(world, 0, outcomes, LEGS * sizeof *outcomes);
}

// Otherwise the blocks are too small for the queues to race.
static void assert_both_queues_computed(const hc_sim *sim)
{
    const hc_sim_info *info = hc_sim_get_info(sim);
    const int64_t passes = hc_sim_get_state(sim)->step / info->fuse;
    for (int kind = 0; kind < HC_QUEUES; kind++)
        assert_true(pretend.kernels[kind] >= passes * info->placement_count / ranks);
}

static void assert_same_as_cpu(trial run)
{
    outcome expected[LEGS];
    run_on_one_cpu_block(&run, expected);
    for (int variant = 0; variant < 2 * layouts(); variant++) {
        run.options.no_overlap = variant % 2;
        hc_sim *sim = create_on_gpus(run.options, variant / 2);
        assert_int_equal(hc_sim_get_info(sim)->placement_count,
                         ranks > 1 ? (size_t)ranks : strlen(pretend.gpus));
        memset(pretend.kernels, 0, sizeof pretend.kernels);
        for (int leg = 0; leg < LEGS; leg++) {
            choose_schedule(sim, leg < PRETEND_ORDERS ? leg : leg + variant);
            const outcome got = run_leg(sim, &run, leg);
            assert_int_equal(got.step, expected[leg].step);
            if (!hc_hash_equal(got.arrays, expected[leg].arrays) ||
                !hc_hash_equal(got.monitors, expected[leg].monitors) ||
                !hc_hash_equal(got.rows, expected[leg].rows))
                fail_msg("leg %d differs on layout %d, %s overlap", leg, variant / 2,
                         run.options.no_overlap ? "without" : "with");
        }
        if (!run.options.no_overlap) assert_both_queues_computed(sim);
        hc_sim_destroy(sim);
    }
}

static const hc_options jacobi = {"jacobi", .size = {192, 64}, .split = {2, 4}, .fuse = 2};

static void jacobi_runs_for_a_count_of_steps(void **state)
{
    (void)state;
    assert_same_as_cpu((trial){jacobi, .steps = 21});
}

static void jacobi_stops_at_its_tolerance(void **state)
{
    (void)state;
    assert_same_as_cpu((trial){jacobi, 1000, "tol", 0.5, 0.85, .stops = true});
}

static void maxwell_keeps_its_source_and_materials(void **state)
{
    (void)state;
    const hc_options maxwell = {"maxwell", .size = {192, 64}, .split = {2, 4}, .fuse = 1};
    assert_same_as_cpu((trial){maxwell, 9, "cfl", 0.6, 0.9});
}

static void mhd_takes_several_passes_to_a_step(void **state)
{
    (void)state;
    const hc_options mhd = {"mhd", .size = {24, 16, 16}, .split = {1, 2, 2}, .fuse = 1};
    assert_same_as_cpu((trial){mhd, 2, "nu", 5e-3, 2});
}

static void walls_tables_reductions_and_loops_go_together(void **state)
{
    (void)state;
    static const char text[] =
        "grid 48, 20, 20\n"
        "param rate = 0.1\n"
        "field u = random(i, j + ny * k)\n"
        "field weight = 1 + random(k, i + nx * j)\n"
        "scalar rounds = 0\n"
        "boundary x: u dirichlet(t), weight neumann(0)\n"
        "boundary y: u neumann(rate)\n"
        "boundary z: periodic\n"
        "let along = sin(rate * x) * u[X] + cos(rate * y) * u[-Y] + sin(rate * z) * u[Z]\n"
        "step {\n"
        "  u = (along + exp(-rate * x * y * z) * u[-1, 1, -1]) / (3 + weight[X])\n"
        "  u -= mean(u)\n"
        "  repeat until rounds > 3 * n max 4 { rounds += 1; u = (u[Y] + u[-Z] + u[-X]) / 3 }\n"
        "}\n"
        "monitor peak = max(u)\n";
    assert_same_as_cpu((trial){{.model_text = text, .split = {1, 3, 2}}, 3, "rate", 0.1, 1.5});
}

// The param moves the points across the blocks, and widens the layer.
static void probes_sources_and_layers_follow_a_param(void **state)
{
    (void)state;
    static const char text[] =
        "grid 192, 96\n"
        "param reach = 1\n"
        "field u = random(i, j); field old = 0; field psi = 0\n"
        "boundary x: u dirichlet(t), old = 0; boundary y: periodic\n"
        "let near = i < reach or i >= nx - reach\n"
        "let line = [(24 * q, 11.7 * q + 5 * reach) for q in 0..9]\n"
        "step {\n"
        "  let flux = u[X] + u[-X] + u[Y] + u[-Y] - 4 * u\n"
        "  psi = if near then psi / 2 + flux else 0\n"
        "  u, old = u - old / 9 + 0.1 * (if near then flux + psi else flux), u\n"
        "  source u at line += [sin(t + q) for q in 0..9]\n"
        "  probe gather = (u, old) at line\n"
        "  probe energy = sum(u^2)\n"
        "}\n"
        "monitor middle = u at (96, 47.5 + reach)\n";
    assert_same_as_cpu(
        (trial){{.model_text = text, .split = {2, 3}, .fuse = 2}, 8, "reach", 1, 1.5});
}

// A card that only sends to another is not held back by what it receives.
static void a_one_way_flow_cannot_overrun_its_inboxes(void **state)
{
    (void)state;
    static const char text[] = "grid 64, 96\n"
                               "field u = random(i, j)\n"
                               "boundary: u = t\n"
                               "step { u = (u + u[-Y]) / 2 }\n";
    assert_same_as_cpu((trial){{.model_text = text, .split = {1, 8}, .fuse = 1}, .steps = 12});
}

static void an_inset_box_is_updated_once(void **state)
{
    (void)state;
    // A pass overlaps only if it reads its neighbours.
    static const char text[] = "grid 12, 12, 12; boundary periodic; field u = 0\n"
                               "let inside = min(i, min(j, k)) >= 2 and max(i, max(j, k)) < 10\n"
                               "step { u += inside + total([u[e] + u[-e] for e in axes]) }\n"
                               "monitor ones = sum(u == 1); monitor all = sum(u)\n";
    for (int variant = 0; variant < 4 * PRETEND_ORDERS; variant++) {
        const int side = 1 + variant % 2;
        if (side * side * side < ranks) continue;
        const hc_options options = {.model_text = text,
                                    .split = {side, side, side},
                                    .fuse = 1,
                                    .no_overlap = variant / 2 % 2};
        hc_sim *sim = create_on_gpus(options, variant / 4 % layouts());
        choose_schedule(sim, variant / 4);
        assert_ok(hc_sim_advance(sim, 1, &err), err);
        const double *monitors = hc_sim_get_state(sim)->monitors;
        assert_true(monitors[0] == 512 && monitors[1] == 512);
        hc_sim_destroy(sim);
    }
}

static int waits_in(hc_sim *sim, int steps)
{
    pretend.waits = 0;
    assert_ok(hc_sim_advance(sim, steps, &err), err);
    return pretend.waits;
}

static void only_staged_messages_make_the_host_wait_between_reports(void **state)
{
    (void)state;
    for (int layout = 0; layout < layouts(); layout++) {
        hc_sim *sim = create_on_gpus(jacobi, layout);
        waits_in(sim, 8); // loading kernels waits
        const int few = waits_in(sim, 8), many = waits_in(sim, 300);
        if (strcmp(hc_sim_get_info(sim)->transport, "mpi") == 0)
            assert_true(many > few);
        else
            assert_int_equal(many, few);
        hc_sim_destroy(sim);
    }
}

static void gpus_without_counters_fall_back_on_mpi(void **state)
{
    (void)state;
    pretend = (pretend_machine){.gpus = "AB", .lacks_counters = rank == ranks - 1};
    hc_sim *sim;
    assert_ok(hc_sim_create(&jacobi, &sim, &err), err);
    assert_string_equal(hc_sim_get_info(sim)->transport, ranks == 1 ? "peer" : "mpi");
    hc_sim_destroy(sim);
}

static void plant_fault(int failing_rank, int moment)
{
    pretend.fault_in = rank == failing_rank ? moment : 0;
    pretend.failing_card = pretend.odd_card;
    pretend.only_waits_tell = moment % 7 < 3;
}

static bool fault_strikes_steps(int variant, int steps, int moment)
{
    hc_options options = jacobi;
    options.no_overlap = variant / 2 % 2;
    hc_sim *sim = create_on_gpus(options, variant % layouts());
    choose_schedule(sim, moment);
    if (moment % 3)
        assert_ok(hc_sim_advance(sim, 4, &err), err); // or the kernels are still to load
    plant_fault(moment % ranks, moment);
    const bool struck =
        pretend_has_struck(world, moment % ranks, hc_sim_advance(sim, steps, &err), &err);
    if (struck) {
        assert_int_equal(hc_sim_advance(sim, 1, &err), HC_FAILED);
        assert_contains(err.message, PRETEND_FAULT);
    }
    pretend.fault_in = 0;
    hc_sim_destroy(sim);
    return struck;
}

static void a_fault_at_any_moment_stops_all_ranks_with_its_message(void **state)
{
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        int moment = 1;
        while (fault_strikes_steps(variant, 4, moment)) moment++;
        assert_true(moment > 5);

        // The hosts are now as far ahead of their queues as they may get.
        for (moment = 100; moment < 106; moment++)
            assert_true(fault_strikes_steps(variant, 200, moment));
    }
}

static void a_fault_at_any_moment_of_creation_leaves_nothing_behind(void **state)
{
    (void)state;
    for (int layout = 0; layout < 2; layout++) {
        hc_options options = jacobi;
        options.transport = layout ? "mpi" : "ipc";
        hc_sim *sim = NULL;
        int moment = 0;
        do {
            pretend = (pretend_machine){.gpus = "AB", .lacks_peer_access = layout};
            moment++;
            plant_fault(moment % ranks, moment);
        } while (
            pretend_has_struck(world, moment % ranks, hc_sim_create(&options, &sim, &err), &err));
        assert_true(moment > 5);
        pretend.fault_in = 0;
        hc_sim_destroy(sim);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(jacobi_runs_for_a_count_of_steps),
        cmocka_unit_test(jacobi_stops_at_its_tolerance),
        cmocka_unit_test(maxwell_keeps_its_source_and_materials),
        cmocka_unit_test(walls_tables_reductions_and_loops_go_together),
        cmocka_unit_test(probes_sources_and_layers_follow_a_param),
        cmocka_unit_test(a_one_way_flow_cannot_overrun_its_inboxes),
        cmocka_unit_test(an_inset_box_is_updated_once),
        cmocka_unit_test(only_staged_messages_make_the_host_wait_between_reports),
        cmocka_unit_test(gpus_without_counters_fall_back_on_mpi),
        cmocka_unit_test(a_fault_at_any_moment_stops_all_ranks_with_its_message),
        cmocka_unit_test(a_fault_at_any_moment_of_creation_leaves_nothing_behind),
        cmocka_unit_test(mhd_takes_several_passes_to_a_step),
    };
    unsetenv("HALOCLINE_GPUS");
    start_ranks(argc, argv);
    rank = hc_comm_rank(world);
    ranks = hc_comm_size(world);
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
