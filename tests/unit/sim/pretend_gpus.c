// Finding and opening the pretend GPUs, and their memory.
#include <ctype.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/box.h"
#include "pretend_private.h"
#include "testing.h"

enum { CARD_BYTES = 64 << 20, ALIGNMENT = 256, POISON = 0xff /* NaN in either precision */ };

pretend_machine pretend;

hc_status pretend_list_gpus(hc_visible_gpus *visible, hc_error *err)
{
    for (const char *letter = pretend.gpus; *letter; letter++, visible->count++)
        visible->gpus[visible->count] =
            (hc_gpu){.number = visible->count,
                     .id = hc_hash_bytes((hc_hash){0}, letter, 1),
                     .model = hc_hash_text((hc_hash){0}, isupper(*letter) ? "large" : "small"),
                     .bus = {*letter}};
    return visible->count ? HC_OK : hc_fail(err, HC_FAILED, "this rank sees no GPU");
}

static void expose(pretend_memory *memory, bool exposed)
{
    if (memory->is_exposed == exposed) return;
    memory->is_exposed = exposed;
    if (mprotect(memory->start, CARD_BYTES, exposed ? PROT_READ | PROT_WRITE : PROT_NONE)) abort();
}

void pretend_run_as(hc_device *device, int card)
{
    pretend_state *state = device->state;
    for (int owner = 0; owner < device->info.cards; owner++)
        expose(&state->memory[owner],
               owner == card || (card != PRETEND_HOST && device->info.peer_access));
}

static hc_status free_memory(hc_device *device, int card, double *bytes, hc_error *err)
{
    (void)err;
    *bytes = device->gpus[card].bus[0] == pretend.full_gpu ? 0 : CARD_BYTES;
    return HC_OK;
}

// The size lies just before the allocation.
static hc_status take(pretend_state *state, pretend_memory *from, size_t bytes, void **memory,
                      hc_error *err)
{
    const size_t start = (size_t)hc_round_up((int64_t)from->used, ALIGNMENT) + ALIGNMENT;
    if (start + bytes > CARD_BYTES) return hc_fail_memory(err);
    from->used = start + bytes;
    *memory = from->start + start;
    ((size_t *)*memory)[-1] = bytes;
    state->allocations++;
    return HC_OK;
}

static hc_status alloc_pinned(hc_device *device, size_t bytes, void **memory, hc_error *err)
{
    pretend_state *state = device->state;
    return take(state, &state->pinned, bytes, memory, err);
}

static void poison(hc_device *device, void *memory)
{
    pretend_state *state = device->state;
    memset(memory, POISON, ((size_t *)memory)[-1]);
    state->allocations--;
}

static hc_status alloc_on_card(hc_device *device, int card, size_t bytes, void **memory,
                               hc_error *err)
{
    pretend_state *state = device->state;
    pretend_run_as(device, card);
    const hc_status status = take(state, &state->memory[card], bytes, memory, err);
    pretend_run_as(device, PRETEND_HOST);
    return status;
}

static void free_on_card(hc_device *device, void *memory)
{
    const pretend_state *state = device->state;
    int card = 0;
    while ((uintptr_t)memory - (uintptr_t)state->memory[card].start >= CARD_BYTES)
        assert_true(++card < device->info.cards);
    pretend_run_as(device, card);
    poison(device, memory);
    pretend_run_as(device, PRETEND_HOST);
}

static pretend_memory reserve(void)
{
    void *start = mmap(NULL, CARD_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) abort();
    return (pretend_memory){start};
}

hc_status pretend_open(hc_device *device, hc_device_request request, hc_error *err)
{
    pretend_state *state = device->state = calloc(1, sizeof *state);
    if (!state) abort();
    for (int card = 0; card < device->info.cards; card++) state->memory[card] = reserve();
    state->pinned = reserve();
    expose(&state->pinned, true);

    // Compiling, loading and sharing stay the CPU's, which need none of its state.
    state->ops = hc_cpu_ops;
    state->ops.close = pretend_close;
    state->ops.free_memory = free_memory;
    state->ops.alloc = alloc_on_card;
    state->ops.free = free_on_card;
    state->ops.alloc_pinned = alloc_pinned;
    state->ops.free_pinned = poison;
    state->ops.objection_to = NULL;
    pretend_add_queue_ops(&state->ops);
    device->ops = &state->ops;

    state->cpu = (hc_device){.ops = &hc_cpu_ops, .comm = device->comm};
    state->cpu.info.cards = device->info.cards;
    request.threads = 1;
    HC_TRY(hc_cpu_ops.open(&state->cpu, request, err));
    device->kind = state->cpu.kind;
    device->info = state->cpu.info;
    device->info.queued = true;
    device->info.peer_access = !pretend.lacks_peer_access;
    device->info.has_counters = !pretend.lacks_counters;
    return HC_OK;
}

void pretend_close(hc_device *device)
{
    pretend_state *state = device->state;
    if (!state) return;
    assert_int_equal(state->allocations, 0);
    for (int card = 0; card < device->info.cards; card++)
        munmap(state->memory[card].start, CARD_BYTES);
    munmap(state->pinned.start, CARD_BYTES);
    hc_cpu_ops.close(&state->cpu);
    free(state);
}
