// Allocating, copying and zeroing on either back end.
// backends: cpu cuda
#include "device_fixture.h"

static void memory_is_aligned_and_zeroed(void **state)
{
    hc_device *device = *state;
    static const size_t sizes[] = {0, 1, 1000, 1000, (5 << 20) + 3, (5 << 20) + 3};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        const size_t bytes = sizes[i];
        void *memory = allocate(device, bytes), *pinned, *zeros = calloc(bytes + 1, 1);
        assert_int_equal((uintptr_t)memory % 256, 0);
        assert_ok(hc_device_alloc_pinned(device, bytes, &pinned, &err), err);
        copy_and_wait(device, memset(pinned, 1, bytes), memory, bytes);
        assert_int_equal(memcmp(pinned, zeros, bytes), 0);
        copy_and_wait(device, memory, memset(pinned, 1, bytes), bytes); // for the next to inherit
        hc_device_free(device, memory);
        hc_device_free_pinned(device, pinned);
        free(zeros);
    }
    hc_device_free(device, NULL);
    hc_device_free_pinned(device, NULL);
}

static void equal_arrays_do_not_alias(void **state)
{
    void *first = allocate(*state, 4 << 20), *second = allocate(*state, 4 << 20);
    assert_int_not_equal((uintptr_t)first % 4096, (uintptr_t)second % 4096);
    hc_device_free(*state, first);
    hc_device_free(*state, second);
}

/// Takes rows from the host to the device, across it and back, at these four pitches.
static void round_trip(hc_device *device, size_t bytes, size_t rows, const size_t pitch[4])
{
    unsigned char *start = malloc(rows * pitch[0]), *end = calloc(rows, pitch[3]);
    unsigned char *expected = calloc(rows, pitch[3]);
    for (size_t i = 0; i < rows * pitch[0]; i++) start[i] = (unsigned char)(1 + i % 251);
    for (size_t row = 0; row < rows; row++)
        memcpy(expected + row * pitch[3], start + row * pitch[0], bytes);
    void *stops[] = {start, allocate(device, rows * pitch[1]), allocate(device, rows * pitch[2]),
                     end};
    for (int i = 0; i < 3; i++)
        hc_device_copy(device, HC_QUEUE_EDGE,
                       (hc_copy){stops[i + 1], stops[i], bytes, rows, pitch[i + 1], pitch[i]});
    hc_device_wait(device, HC_QUEUE_EDGE);
    assert_int_equal(memcmp(end, expected, rows * pitch[3]), 0);
    assert_ok(hc_device_finish(device, &err), err);
    hc_device_free(device, stops[1]);
    hc_device_free(device, stops[2]);
    free(start);
    free(end);
    free(expected);
}

static void copies_take_any_shape(void **state)
{
    enum { WIDE = (2 << 20) + 5 };
    round_trip(*state, 13, 1, (size_t[]){13, 20, 14, 15});
    round_trip(*state, 13, 7, (size_t[]){13, 13, 13, 13});
    round_trip(*state, 13, 7, (size_t[]){17, 256, 13, 19});
    round_trip(*state, 4, 100003, (size_t[]){4, 12, 8, 4});
    round_trip(*state, WIDE, 3, (size_t[]){WIDE, WIDE + 3, WIDE + 251, WIDE + 1});
}

/// Takes a box from one array of 7 x 5 x 6 bytes on the host to the same place in one on the
/// device, and brings it back packed.
static void move_box(hc_device *device, size_t nx, size_t ny, size_t nz)
{
    enum { NX = 7, NY = 5, NZ = 6, PLANE = NX * NY, ALL = PLANE * NZ };
    unsigned char start[ALL], whole[ALL], packed[ALL] = {0};
    for (size_t i = 0; i < ALL; i++) start[i] = (unsigned char)(i + 1);
    void *memory = allocate(device, ALL);
    hc_device_copy(device, HC_QUEUE_MAIN,
                   (hc_copy){memory, start, nx, ny, NX, NX, nz, PLANE, PLANE});
    hc_device_copy(device, HC_QUEUE_MAIN,
                   (hc_copy){packed, memory, nx, ny, nx, NX, nz, nx * ny, PLANE});
    copy_and_wait(device, whole, memory, ALL);
    size_t cells = 0;
    for (size_t i = 0; i < ALL; i++) {
        const bool inside = i % NX < nx && i / NX % NY < ny && i / PLANE < nz;
        assert_int_equal(whole[i], inside ? start[i] : 0);
        if (inside) assert_int_equal(packed[cells++], start[i]);
    }
    while (cells < ALL) assert_int_equal(packed[cells++], 0);
    hc_device_free(device, memory);
}

static void boxes_are_copied_exactly(void **state)
{
    for (size_t nx = 1; nx <= 7; nx += 3)
        for (size_t ny = 1; ny <= 5; ny += 2)
            for (size_t nz = 1; nz <= 6; nz++) move_box(*state, nx, ny, nz);
}

static void rows_may_lie_past_the_pitch_limit(void **state)
{
    hc_device *device = *state;
    const size_t pitch = ((size_t)1 << 31) + 256;
    if (hc_device_check_room(device, 2.0 * (double)pitch, 0, &err)) skip();
    char *memory = allocate(device, pitch + 4), both[8], second[4];
    hc_device_copy(device, HC_QUEUE_MAIN, (hc_copy){memory, "abcdefgh", 4, 2, pitch, 4});
    hc_device_copy(device, HC_QUEUE_MAIN, (hc_copy){both, memory, 4, 2, 4, pitch});
    copy_and_wait(device, second, memory + pitch, 4);
    assert_memory_equal(both, "abcdefgh", 8);
    assert_memory_equal(second, "efgh", 4);
    hc_device_free(device, memory);
}

static void zeroing_keeps_to_its_range(void **state)
{
    enum { BYTES = 5 << 20 };
    hc_device *device = *state;
    char *memory = allocate(device, BYTES), *host = malloc(BYTES), *zeros = calloc(BYTES, 1);
    copy_and_wait(device, memory, memset(host, 7, BYTES), BYTES);
    hc_device_zero(device, HC_QUEUE_MAIN, memory + 1, BYTES - 2);
    copy_and_wait(device, host, memory, BYTES);
    assert_true(host[0] == 7 && host[BYTES - 1] == 7);
    assert_int_equal(memcmp(host + 1, zeros, BYTES - 2), 0);
    hc_device_free(device, memory);
    free(host);
    free(zeros);
}

int main(int argc, char **argv)
{
    start_ranks(argc, argv);
    hc_device *keeps_the_context_alive = open_device();
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(memory_is_aligned_and_zeroed),
        DEVICE_TEST(copies_take_any_shape),
        DEVICE_TEST(boxes_are_copied_exactly),
        DEVICE_TEST(zeroing_keeps_to_its_range),
    };
    const struct CMUnitTest cpu_tests[] = {DEVICE_TEST(equal_arrays_do_not_alias)};
    const struct CMUnitTest gpu_tests[] = {DEVICE_TEST(rows_may_lie_past_the_pitch_limit)};
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    if (backend == HC_CUDA) failures += cmocka_run_group_tests(gpu_tests, NULL, NULL);
    if (backend == HC_CPU) failures += cmocka_run_group_tests(cpu_tests, NULL, NULL);
    hc_device_close(keeps_the_context_alive);
    return stop_ranks(failures);
}
