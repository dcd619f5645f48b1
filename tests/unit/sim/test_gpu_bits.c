// In whatever order the pretend GPUs take their work, random models give the reference's bits.
// HC_TEST_SEED is the first model's seed, and HC_TEST_MODELS is how many to run.
// ranks: 1 2
// compiler: quick-cc
#include "ranks.h"

#include "files.h"
#include "pretend_gpus.h"
#include "seeded.h"
#include "side_by_side.h"

const hc_device_ops hc_cuda_ops = PRETEND_CUDA_OPS;

static void random_models_match_the_reference(void **state)
{
    (void)state;
    static const char *const cards[] = {"A", "AB", "ABC"};
    const int ranks = hc_comm_size(world);
    const uint64_t first = from_environment("HC_TEST_SEED", 100 * (uint64_t)ranks);
    for (uint64_t seed = first; seed < first + from_environment("HC_TEST_MODELS", 1); seed++) {
        uint64_t random = seed << 32;
        pretend = (pretend_machine){.gpus = cards[random_between(&random, 0, 2)], .seed = random};
        pretend.lacks_peer_access = random_between(&random, 0, 1);
        const char *transport = random_between(&random, 0, 1) ? "mpi" : "ipc";
        random += (uint64_t)hc_comm_rank(world);
        pretend.order = random_between(&random, 0, PRETEND_ORDERS - 1);
        pretend.eagerness = random_between(&random, 0, 1) * 50;
        assert_random_model_matches(
            seed, (hc_options){.backend = HC_CUDA, .transport = ranks > 1 ? transport : NULL},
            ranks);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_models_match_the_reference)};
    unsetenv("HALOCLINE_GPUS");
    start_ranks(argc, argv);
    return stop_ranks(cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder));
}
