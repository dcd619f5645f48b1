// However a mesh is split, the engine must give the reference interpreter's bits.
// HC_TEST_SEED is the first random model's seed, and HC_TEST_MODELS is how many to run.
// ranks: 1 3
// backends: cpu cuda
#include "ranks.h"

#include <inttypes.h>

#include "random_mesh_model.h"
#include "reference.h"
#include "seeded.h"
#include "side_by_side.h"

static void run_fixed(const char *text)
{
    assert_matches_reference((hc_options){.model = "fixed", .model_text = text, .backend = backend},
                             2);
}

#define SMALL "mesh \"random\" size 5, 4 over 1, 1\n"

static void zeros_and_subnormals_keep_their_bits(void **state)
{
    (void)state;
    run_fixed(SMALL "precision f32\n"
                    "field u = -0 * i; field f at faces = 0; field tiny = 1e-37 * random(i)\n"
                    "boundary: u neumann(0), tiny = 1e-39 * t\n"
                    "step {\n"
                    "  f = u[across]\n"
                    "  tiny = 1e6 * faces(tiny[across] * area / 3) + faint() * 1e280\n"
                    "}\n"
                    "fn faint() = 1e-315 * (x + t)\n");
}

static void a_sum_over_sides_counts_them_whatever_its_terms(void **state)
{
    (void)state;
    static const char text[] = "mesh \"lattice\" size 3, 2 over 3, 2; precision f32\n"
                               "field u = 1; scalar s = 0\n"
                               "step { s += 1; u = faces(u / s[across] + area^0) }\n"
                               "monitor sides = sum((1[across], distance^0, (s + 1)[across]))\n";
    reference *ref = reference_create(text);
    assert_memory_equal(reference_uniform(ref, "sides").values, ((double[]){24, 24, 24}),
                        3 * sizeof(double));
    reference_destroy(ref);
    run_fixed(text);
}

// The second sweep works the new flux out again, after the first has stored it.
static void a_later_sweep_sees_a_field_at_faces_updated_once(void **state)
{
    (void)state;
    run_fixed(SMALL "field u = random(i); field flux at faces = area\n"
                    "step { flux += 1; u = faces(flux * faces(area * u)) }\n");
}

static void run_random(uint64_t seed)
{
    const random_mesh_model model = random_mesh_model_create(seed);
    char name[40];
    snprintf(name, sizeof name, "seed-%" PRIu64, seed);
    const int ranks = hc_comm_size(world);
    uint64_t random = ~seed + (uint64_t)ranks;
    hc_options options = {.model = name, .model_text = model.text, .backend = backend};
    const int blocks = random_between(&random, ranks, 7), threads = random_between(&random, 1, 3);
    options.split[0] = blocks <= model.least_cells ? blocks : 0;
    options.threads = backend == HC_CPU ? threads : 0;
    options.no_overlap = !random_between(&random, 0, 2);
    assert_matches_reference(options, 7);
    free(model.text);
}

static void random_models_match_the_reference(void **state)
{
    (void)state;
    const uint64_t first = from_environment("HC_TEST_SEED", 0);
    const uint64_t count = from_environment("HC_TEST_MODELS", 6);
    for (uint64_t seed = first; seed < first + count; seed++) run_random(seed);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zeros_and_subnormals_keep_their_bits),
        cmocka_unit_test(a_sum_over_sides_counts_them_whatever_its_terms),
        cmocka_unit_test(a_later_sweep_sees_a_field_at_faces_updated_once),
        cmocka_unit_test(random_models_match_the_reference),
    };
    if (getenv("HC_TEST_SEED")) cmocka_set_test_filter("random_*");
    start_ranks(argc, argv);
    return stop_ranks(cmocka_run_group_tests(tests, NULL, NULL));
}
