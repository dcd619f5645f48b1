// On a mesh, a queued device runs a loop by itself. Pretend GPUs must then give the CPU's bits,
// rounds and messages, in whatever order they take their work.
// ranks: 1 2
// compiler: quick-cc
#include "ranks.h"

#include "comm/alone.h"
#include "halocline/cells.h"
#include "pretend_gpus.h"
#include "random_mesh_model.h"
#include "side_by_side.h"

const hc_device_ops hc_cuda_ops = PRETEND_CUDA_OPS;

static int rank, ranks;

// A lone rank has one to four cards, with and without peer access. Several have two transports.
static int layouts(void) { return ranks == 1 ? 4 : 2; }

// A variant is a layout, with or without overlap.
static int variants(void) { return 2 * layouts(); }

static int cards_per_rank(void) { return ranks == 1 ? (int)strlen(pretend.gpus) : 1; }

static void choose_schedule(int index) { pretend_choose_schedule(world, cards_per_rank(), index); }

static hc_options on_gpus(hc_options options, int variant)
{
    static const char *const cards[] = {"A", "AB", "ABC", "ABCD"};
    const int layout = variant / 2;
    pretend = (pretend_machine){.gpus = cards[layout], .lacks_peer_access = layout == 2};
    options.backend = HC_CUDA;
    options.split[0] = ranks == 1 ? cards_per_rank() : 0;
    options.transport = ranks == 1 ? NULL : layout ? "mpi" : "ipc";
    options.no_overlap = variant % 2;
    return options;
}

enum { MOST_LEGS = 16 };

/// Each leg sets the scalar `knob`, if there is one, and takes a step.
typedef struct {
    hc_options options;
    int legs;
    double knobs[MOST_LEGS];
    const char *failure; ///< part of the message that the last leg, or else creation, ends with
} trial;

typedef struct {
    hc_hash bits;
    double rounds; ///< the first monitor
    hc_error failure;
} outcome;

static outcome outcome_of(hc_sim *sim, hc_status status)
{
    outcome seen = {0};
    if (status) return (outcome){.failure = err};
    const hc_sim_info *info = hc_sim_get_info(sim);
    const double *monitors = hc_sim_get_state(sim)->monitors;
    seen.rounds = monitors[0];
    seen.bits = hc_hash_bytes(seen.bits, monitors, info->monitor_count * sizeof *monitors);
    for (int k = 0; k < info->scalar_count; k++)
        seen.bits = hc_hash_bytes(seen.bits, &info->scalars[k].number, sizeof(double));
    for (const hc_quantity *field = info->arrays; field < info->arrays + info->field_count;
         field++) {
        const size_t bytes = info->precision * (size_t)field->components *
                             (size_t)(field->at_faces ? info->sides : info->size[0]);
        void *values = malloc(bytes);
        assert_ok(hc_sim_gather(sim, field->name, values, &err), err);
        seen.bits = hc_hash_bytes(seen.bits, values, bytes);
        free(values);
    }
    return seen;
}

// The first outcome is that of the top level. Schedules count up from `schedule`; -1 is the CPU.
static void run(const trial *plan, const hc_options *options, int schedule, outcome *outcomes)
{
    hc_sim *sim = NULL;
    if (schedule >= 0) choose_schedule(schedule);
    hc_status status = hc_sim_create(options, &sim, &err);
    outcomes[0] = outcome_of(sim, status);
    if (!status && schedule >= 0)
        assert_int_equal(hc_sim_get_info(sim)->placement_count, ranks * cards_per_rank());
    for (int leg = 1; leg <= plan->legs && !status; leg++) {
        if (schedule >= 0) choose_schedule(schedule + leg);
        assert_ok(hc_sim_set(sim, "knob", plan->knobs[leg - 1], &err), err);
        status = hc_sim_advance(sim, 1, &err);
        outcomes[leg] = outcome_of(sim, status);
    }
    hc_sim_destroy(sim);
}

// Returns the CPU's outcomes, which last until the next call.
static const outcome *assert_same_as_cpu(trial plan)
{
    static outcome expected[MOST_LEGS + 1], got[MOST_LEGS + 1];
    hc_options alone = plan.options;
    alone.communicator = hc_comm_self();
    alone.backend = HC_CPU;
    alone.threads = 1;
    memset(expected, 0, sizeof expected);
    if (rank == 0) run(&plan, &alone, -1, expected);
    assert_ok(hc_comm_agree_asleep(world, HC_OK, &err), err);
    hc_comm_broadcast(world, 0, expected, sizeof expected);
    for (int leg = 0; leg <= plan.legs; leg++)
        if (plan.failure && leg == plan.legs)
            assert_contains(expected[leg].failure.message, plan.failure);
        else
            assert_ok(expected[leg].failure.status, expected[leg].failure);

    // Every variant meets every order, in one leg or another.
    const int repeats = ranks > 1 ? 1 : (PRETEND_ORDERS + plan.legs) / (plan.legs + 1);
    for (int k = 0; k < variants() * repeats; k++) {
        const int variant = k / repeats;
        const hc_options options = on_gpus(plan.options, variant);
        run(&plan, &options, k * (plan.legs + 1), got);
        for (int leg = 0; leg <= plan.legs; leg++) {
            assert_string_equal(got[leg].failure.message, expected[leg].failure.message);
            assert_int_equal(got[leg].failure.status, expected[leg].failure.status);
            if (got[leg].rounds != expected[leg].rounds ||
                !hc_hash_equal(got[leg].bits, expected[leg].bits))
                fail_msg("leg %d of variant %d differs, after %g rounds and not %g", leg, variant,
                         got[leg].rounds, expected[leg].rounds);
        }
    }
    return expected;
}

#define MESH "mesh \"random\" size 12, 10 over 1, 1; boundary x: periodic; scalar knob = 1\n"

static const char solver[] = MESH "use fv, cg\n"
                                  "field p = 0\n"
                                  "boundary: p dirichlet(y)\n"
                                  "fn op(f) = 400 * f - laplace(f)\n"
                                  "scalar count = cg(p, op, 1, 1e-3)\n"
                                  "step { count = cg(p, op, 400 * p + t, knob) }\n"
                                  "monitor rounds = count\n";

static void conjugate_gradients_run_at_the_top_level_and_in_a_step(void **state)
{
    (void)state;
    const outcome *seen = assert_same_as_cpu((trial){{.model_text = solver}, 3, {1e-4, 10, 0.1}});
    assert_true(seen[0].rounds > 8 && seen[1].rounds > 8 && seen[2].rounds == 0);
}

// Three arrays and two scalars go round, so the pool is different after each round. The flux is
// stored at faces, and a requirement stands before the first pass and after the last.
static const char rotation[] =
    MESH "field a = random(i); field b = 0; field c = 0; field flux at faces = 0\n"
         "boundary: a dirichlet(t), b neumann(1)\n"
         "scalar count = 0; scalar p = 0.25; scalar q = 0.5\n"
         "step {\n"
         "  count = 0\n"
         "  repeat until count == knob max 60 {\n"
         "    require count != -knob - 100\n"
         "    p, q = q, p\n"
         "    flux = flux / 2 + area * (a[across] - b[across]) * sin(p + n)\n"
         "    a, b, c = c + faces(flux) * q, a, b\n"
         "    count += 1\n"
         "    require count != -knob - 200\n"
         "  }\n"
         "}\n"
         "monitor rounds = count\n";

// Batches end after 4, 8, 13, 18 and 24 rounds.
static void loops_end_anywhere_in_a_batch_of_rounds(void **state)
{
    (void)state;
    const trial plan = {{.model_text = rotation}, 12, {0, 1, 2, 3, 4, 5, 8, 9, 0, 13, 14, 60}};
    const outcome *seen = assert_same_as_cpu(plan);
    for (int leg = 0; leg < plan.legs; leg++) assert_true(seen[leg + 1].rounds == plan.knobs[leg]);
}

static void f32_rounds_its_uniform_values_as_the_host_does(void **state)
{
    (void)state;
    assert_same_as_cpu((trial){{.model_text = rotation, .precision = HC_F32}, 4, {1, 4, 6, 2}});
}

// A lone rank takes no more cards than there are cells.
static void cards_may_have_one_cell_or_none(void **state)
{
    (void)state;
    const hc_options options = {.model_text = solver, .size = {1, ranks == 1 ? 4 : ranks - 1}};
    assert_true(assert_same_as_cpu((trial){options, 1, {1e-9}})[1].rounds > 0);
}

static void a_loop_that_reaches_its_limit_says_so(void **state)
{
    (void)state;
    assert_same_as_cpu((trial){{.model_text = rotation}, 1, {61}, "hold in 60 rounds in step 1"});
    static const char at_top[] = MESH "field u = i\n"
                                      "repeat until max(u) < 0 max 6 { u += 1 }\n";
    assert_same_as_cpu((trial){{.model_text = at_top}, .failure = "hold in 6 rounds"});
}

static void a_requirement_fails_in_its_round(void **state)
{
    (void)state;
    const hc_options options = {.model_text = rotation};
    assert_same_as_cpu((trial){options, 2, {2, -100}, ":8:5"});
    assert_same_as_cpu((trial){options, 2, {2, -104}, ":8:5"});
    assert_same_as_cpu((trial){options, 2, {2, -205}, ":13:5"});
}

// The condition is a pass of its own, which the host runs before the first round.
static const char extremes[] =
    MESH "field u = 0; scalar count = 0; scalar seen = 0\n"
         "boundary: u neumann(0)\n"
         "step {\n"
         "  u, count = random(i, n), 0\n"
         "  repeat until max(u) - min(u) < abs(knob) max 200 {\n"
         "    let jump = area * (u[across] - u)\n"
         "    seen += max(jump) + min(jump * distance) + sum(abs(jump))\n"
         "    u += faces(jump) / faces(2 * area) + 0 * sqrt(i + 1 + (knob < 0) * (5 - count))\n"
         "    count += 1\n"
         "  }\n"
         "}\n"
         "monitor rounds = count\n";

static void conditions_and_sides_have_their_own_reductions(void **state)
{
    (void)state;
    const outcome *seen =
        assert_same_as_cpu((trial){{.model_text = extremes}, 4, {0.3, 2, 0.9, 0.5}});
    assert_true(seen[1].rounds > 4 && seen[2].rounds == 0 && seen[3].rounds > 0);
}

static void a_nan_is_traced_to_where_it_began(void **state)
{
    (void)state;
    assert_same_as_cpu((trial){{.model_text = extremes},
                               2,
                               {0.9, -0.01},
                               "field 'u' is NaN in step 2, first at cell (0)"});
}

// The infinity halts every round of the inner loop, though no field is to blame.
static void inner_loops_run_on_the_device_and_outer_ones_on_the_host(void **state)
{
    (void)state;
    static const char text[] = MESH "field u = random(i); field old = 0; scalar count = 0\n"
                                    "boundary: u = 0\n"
                                    "step {\n"
                                    "  scalar outer = 0\n"
                                    "  repeat until outer == 3 max 3 {\n"
                                    "    scalar inner = 0\n"
                                    "    repeat until inner == outer * knob max 20 {\n"
                                    "      u, old = old + faces(u[across] - u) / 20, u\n"
                                    "      inner, count += 1, 1 + (max(abs(u) / (knob - 2)) < 0)\n"
                                    "    }\n"
                                    "    u, outer = u - sum(u) / 128, outer + 1\n"
                                    "  }\n"
                                    "}\n"
                                    "monitor rounds = count\n";
    const outcome *seen = assert_same_as_cpu((trial){{.model_text = text}, 4, {3, 2, 0, 4}});
    assert_true(seen[1].rounds == 9 && seen[2].rounds == 15 && seen[4].rounds == 27);
}

static const char endless[] = MESH "field u = random(i); scalar count = 0\n"
                                   "boundary: u = 0\n"
                                   "step {\n"
                                   "  count = 0\n"
                                   "  repeat until count == knob max 1000 {\n"
                                   "    u, count = faces(u[across]) / max(u), count + 1\n"
                                   "  }\n"
                                   "}\n";

static hc_status take_rounds(hc_sim *sim, int rounds)
{
    assert_ok(hc_sim_set(sim, "knob", rounds, &err), err);
    pretend.waits = 0;
    return hc_sim_advance(sim, 1, &err);
}

static void the_host_waits_once_for_many_rounds(void **state)
{
    (void)state;
    for (int variant = 0; variant < (ranks == 1 ? variants() : 2); variant++) { // not staged
        const hc_options options = on_gpus((hc_options){.model_text = endless}, variant);
        hc_sim *sim;
        assert_ok(hc_sim_create(&options, &sim, &err), err);
        assert_ok(take_rounds(sim, 1), err); // loading kernels waits
        assert_ok(take_rounds(sim, 1), err);
        const int few = pretend.waits, queues = HC_QUEUES * cards_per_rank();
        assert_ok(take_rounds(sim, 300), err);
        assert_in_range(pretend.waits - few, 1, queues * 300 / 10);
        hc_sim_destroy(sim);
    }
}

static bool fault_strikes(int variant, int moment)
{
    const hc_options options = on_gpus((hc_options){.model_text = endless}, variant);
    const int failing_rank = moment % ranks;
    hc_sim *sim;
    choose_schedule(moment);
    assert_ok(hc_sim_create(&options, &sim, &err), err);
    if (moment % 3) assert_ok(take_rounds(sim, 1), err); // or the loop is still to load
    pretend.fault_in = rank == failing_rank ? moment : 0;
    pretend.failing_card = pretend.odd_card;
    pretend.only_waits_tell = moment % 2;
    const bool struck = pretend_has_struck(world, failing_rank, take_rounds(sim, 6), &err);
    pretend.fault_in = 0;
    hc_sim_destroy(sim);
    return struck;
}

static void a_fault_in_any_round_stops_all_ranks_with_its_message(void **state)
{
    (void)state;
    enum { STRIDE = 13 };
    for (int variant = 0; variant < variants(); variant++) {
        int moment = 1 + variant;
        while (fault_strikes(variant, moment)) moment += STRIDE;
        assert_true(moment > 3 * STRIDE);
    }
}

// HC_TEST_SEED and HC_TEST_MODELS choose them, as in test_mesh_bits.c.
static void random_models_match_the_reference(void **state)
{
    (void)state;
    const uint64_t first = from_environment("HC_TEST_SEED", 0);
    for (uint64_t seed = first; seed < first + from_environment("HC_TEST_MODELS", 6); seed++) {
        const random_mesh_model model = random_mesh_model_create(seed);
        const int index = (int)(seed % 1000), variant = 3 * index % variants();
        hc_options options = on_gpus((hc_options){.model_text = model.text}, variant);
        if (options.split[0] > model.least_cells) options.split[0] = 0;
        choose_schedule(index);
        assert_matches_reference(options, 7);
        free(model.text);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(conjugate_gradients_run_at_the_top_level_and_in_a_step),
        cmocka_unit_test(loops_end_anywhere_in_a_batch_of_rounds),
        cmocka_unit_test(f32_rounds_its_uniform_values_as_the_host_does),
        cmocka_unit_test(cards_may_have_one_cell_or_none),
        cmocka_unit_test(a_loop_that_reaches_its_limit_says_so),
        cmocka_unit_test(a_requirement_fails_in_its_round),
        cmocka_unit_test(conditions_and_sides_have_their_own_reductions),
        cmocka_unit_test(a_nan_is_traced_to_where_it_began),
        cmocka_unit_test(inner_loops_run_on_the_device_and_outer_ones_on_the_host),
        cmocka_unit_test(the_host_waits_once_for_many_rounds),
        cmocka_unit_test(a_fault_in_any_round_stops_all_ranks_with_its_message),
        cmocka_unit_test(random_models_match_the_reference),
    };
    if (getenv("HC_TEST_SEED")) cmocka_set_test_filter("random_*");
    unsetenv("HALOCLINE_GPUS");
    start_ranks(argc, argv);
    rank = hc_comm_rank(world);
    ranks = hc_comm_size(world);
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
