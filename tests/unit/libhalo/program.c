#include "program.h"

#include <time.h>

#include "gpu.h"
#include "ranks.h"
#include "seeded.h"

enum { GUARD = 256, GUARD_BYTE = 0xa5 };

int rank, ranks;
bool on_gpu;
hc_halo_options options;
hc_halo_context *context;
void *stream;
hc_error why;

void open_context(void) { assert_ok(hc_halo_context_create(&options, &context, &why), why); }

void close_context(void)
{
    hc_halo_context_destroy(context);
    context = NULL;
}

int run_program(int argc, char **argv, const struct CMUnitTest *tests, size_t count,
                bool share_context)
{
    // Ours is made first, so that start_ranks() need not make a CUDA context and throw it away.
    assert_ok(hc_comm_startup(&why), why);
    on_gpu = argc > 1 && !strcmp(argv[1], "cuda");
    if (on_gpu && choose_gpu()) enter_gpu(true);
    start_ranks(argc, argv);
    if (on_gpu) load_gpu();
    rank = hc_comm_rank(world);
    ranks = hc_comm_size(world);
    options.memory = on_gpu ? HC_HALO_CUDA : HC_HALO_HOST;

    int failures = 0;
    for (int i = 0; (options.transport = transport_to_test(i)); i++) {
        if (share_context) open_context();
        failures += _cmocka_run_group_tests(options.transport, tests, count, NULL, NULL);
        close_context();
    }
    if (on_gpu) leave_gpu();
    return stop_ranks(failures);
}

void assert_refused(hc_status status, const char *part)
{
    if (status != HC_INVALID) fail_msg("status %d in place of '%s'", status, part);
    assert_int_equal(why.status, status);
    assert_contains(why.message, part);
    hc_error first = why;
    MPI_Bcast(&first, sizeof first, MPI_BYTE, 0, MPI_COMM_WORLD);
    assert_string_equal(why.message, first.message);
    why = (hc_error){0};
}

uint64_t mix(uint64_t a, uint64_t b)
{
    return random_bits(&(uint64_t){a * 0x9e3779b97f4a7c15U + b});
}

int pick(uint64_t *seed, int least, int most)
{
    *seed = mix(*seed, 0);
    return least + (int)(*seed % (uint64_t)(most - least + 1));
}

static void copy(void *to, const void *from, size_t bytes)
{
    if (on_gpu)
        assert_cuda(cuMemcpyAsync(to, from, bytes, stream));
    else
        memcpy(to, from, bytes);
}

// The host's copy has the guards too, so that one transfer moves all three.
static char *guarded(void *data) { return (char *)data - GUARD; }
static size_t guarded_bytes(const buffer *b) { return b->array.bytes + 2 * GUARD; }

buffer new_buffer(size_t bytes, size_t skew)
{
    const size_t all = bytes + 2 * GUARD;
    void *block = NULL;
    char *host = malloc(all);
    if (on_gpu)
        assert_cuda(cuMemAlloc(&block, skew + all));
    else
        block = malloc(skew + all);
    if (!host || !block) abort();
    memset(host, GUARD_BYTE, all);
    memset(host + GUARD, 0, bytes);
    const buffer made = {{(char *)block + skew + GUARD, bytes}, host + GUARD, block};
    upload(&made);
    return made;
}

void free_buffer(buffer *b)
{
    if (on_gpu) {
        assert_cuda(cuStreamSynchronize(stream));
        assert_cuda(cuMemFree(b->block));
    } else {
        free(b->block);
    }
    free(guarded(b->host));
}

// The driver has read pageable memory by the time that it returns.
void upload(const buffer *b) { copy(guarded(b->array.data), guarded(b->host), guarded_bytes(b)); }

void download(const buffer *b)
{
    copy(guarded(b->host), guarded(b->array.data), guarded_bytes(b));
    if (on_gpu) assert_cuda(cuStreamSynchronize(stream));
    const unsigned char *host = b->host;
    for (int i = 0; i < GUARD; i++)
        if (host[-1 - i] != GUARD_BYTE || host[b->array.bytes + i] != GUARD_BYTE)
            fail_msg("a byte that is %d beyond an array has been written", i);
}

void copy_in_stream(double *to, const double *from, int count, bool slow)
{
    if (on_gpu) {
        long long cycles = slow ? 20000000 : 0;
        void *parameters[] = {&to, &from, &count, &cycles};
        assert_cuda(cuLaunchKernel(gpu.slow_copy, 1, 1, 1, 256, 1, 1, 0, stream, parameters, NULL));
    } else {
        if (slow) nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        memcpy(to, from, (size_t)count * sizeof *to);
    }
}
