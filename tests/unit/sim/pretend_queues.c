// The pretend GPUs' queues. Calls only record work, which runs inside later calls.
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/cpu_shared.h"
#include "pretend_private.h"
#include "seeded.h"
#include "testing.h"

/// The moment at which `queue` has done `count` operations.
typedef struct {
    hc_queue queue;
    int64_t count;
} moment;

struct pretend_operation {
    enum { COPY, ZERO, LAUNCH, FOLLOW, SIGNAL, AWAIT } kind;
    hc_copy copy;
    hc_launch launch;
    moment followed;
    hc_counters counters;
    uint64_t value;
    pretend_operation *next;
    max_align_t copied[]; ///< the launch's arguments, or the counters' addresses
};

static int below(int bound)
{
    uint64_t seed = pretend.seed++;
    return random_below(&seed, bound);
}

static pretend_queue *queue_of(const hc_device *device, hc_queue queue)
{
    return &((pretend_state *)device->state)->queues[queue];
}

static bool *has_faulted(const hc_device *device, hc_queue queue)
{
    return &((pretend_state *)device->state)->has_faulted[hc_card_of(queue)];
}

static bool has_passed(const hc_device *device, moment when)
{
    return queue_of(device, when.queue)->done >= when.count;
}

static bool may_go(const hc_device *device, hc_queue queue)
{
    const pretend_operation *op = queue_of(device, queue)->first;
    if (!op || *has_faulted(device, queue)) return op;
    for (int i = 0; op->kind == AWAIT && i < op->counters.count; i++)
        if (__atomic_load_n(op->counters.items[i], __ATOMIC_ACQUIRE) < op->value) return false;
    return op->kind != FOLLOW || has_passed(device, op->followed);
}

void pretend_choose_schedule(hc_comm *comm, int cards, int index)
{
    static const int eagerness[] = {0, 50, 100};
    const int rank = hc_comm_rank(comm);
    pretend.order = (index + rank) % PRETEND_ORDERS;
    pretend.eagerness = eagerness[(index / PRETEND_ORDERS + rank) % 3];
    pretend.odd_card = index % cards;
    pretend.seed = (uint64_t)(index * hc_comm_size(comm) + rank) << 32;
}

static bool is_preferred(hc_queue queue)
{
    switch (pretend.order) {
    case PRETEND_MAIN_FIRST: return queue % HC_QUEUES == HC_QUEUE_MAIN;
    case PRETEND_EDGE_FIRST: return queue % HC_QUEUES == HC_QUEUE_EDGE;
    case PRETEND_ONE_CARD_AHEAD: return hc_card_of(queue) == pretend.odd_card;
    case PRETEND_ONE_CARD_BEHIND: return hc_card_of(queue) != pretend.odd_card;
    default: return true;
    }
}

static void perform(hc_device *device, hc_queue queue, const pretend_operation *op)
{
    hc_device *cpu = &((pretend_state *)device->state)->cpu;
    if (op->kind == FOLLOW || op->kind == AWAIT) return;
    pretend_run_as(device, hc_card_of(queue));
    if (op->kind == COPY) hc_device_copy(cpu, 0, op->copy);
    if (op->kind == ZERO) hc_device_zero(cpu, 0, op->copy.to, op->copy.bytes);
    if (op->kind == LAUNCH) hc_device_launch(cpu, 0, op->launch);
    if (op->kind == SIGNAL) hc_device_signal(cpu, 0, op->counters, op->value);
    assert_ok(cpu->failure.status, cpu->failure);
}

/// Runs one operation, unless all queues are empty or blocked.
static bool run_one(hc_device *device)
{
    enum { LOTS = 1 << 20 };
    hc_queue chosen = 0;
    int best = 0;
    for (hc_queue queue = 0; queue < device->info.cards * HC_QUEUES; queue++) {
        const int lot = may_go(device, queue) ? 1 + below(LOTS) + LOTS * is_preferred(queue) : 0;
        if (lot <= best) continue;
        best = lot;
        chosen = queue;
    }
    if (!best) return false;

    pretend_queue *queue = queue_of(device, chosen);
    pretend_operation *op = queue->first;
    if (hc_card_of(chosen) == pretend.failing_card && pretend.fault_in && !--pretend.fault_in)
        *has_faulted(device, chosen) = true;
    if (!*has_faulted(device, chosen)) perform(device, chosen, op);
    queue->first = op->next;
    queue->done++;
    free(op);
    return true;
}

/// Goes no further than it must. False if another rank has to signal first.
static bool run_until(hc_device *device, moment when)
{
    while (!has_passed(device, when) && run_one(device)) continue;
    pretend_run_as(device, PRETEND_HOST);
    if (!has_passed(device, when)) sched_yield();
    return has_passed(device, when);
}

static hc_status health_of(const hc_device *device, hc_queue queue, hc_error *err)
{
    if (!*has_faulted(device, queue)) return HC_OK;
    return hc_fail(err, HC_FAILED, PRETEND_FAULT " on rank %d", hc_comm_rank(device->comm));
}

bool pretend_has_struck(hc_comm *comm, int failing_rank, hc_status status, const hc_error *err)
{
    if (hc_comm_rank(comm) == failing_rank)
        assert_int_equal(status, pretend.fault_in ? HC_OK : HC_FAILED);
    assert_true(hc_comm_all_equal(comm, status));
    if (!status) return false;
    char expected[80];
    snprintf(expected, sizeof expected, PRETEND_FAULT " on rank %d", failing_rank);
    assert_contains(err->message, expected);
    assert_true(hc_comm_all_equal(comm, hc_hash_text((hc_hash){0}, err->message).low));
    return true;
}

static hc_status enqueue(hc_device *device, hc_queue queue, const pretend_operation *given,
                         hc_error *err)
{
    assert_in_range(queue, 0, device->info.cards * HC_QUEUES - 1);
    if (!pretend.only_waits_tell) HC_TRY(health_of(device, queue, err));
    const size_t bytes = given->launch.args_bytes + given->counters.count * sizeof(uint64_t *);
    const void *borrowed = given->kind == LAUNCH ? given->launch.args : given->counters.items;
    pretend_operation *op = malloc(sizeof *op + bytes);
    if (!op) abort();
    *op = *given;
    if (bytes) memcpy(op->copied, borrowed, bytes);
    op->launch.args = op->copied;
    op->counters.items = (uint64_t **)op->copied;

    pretend_queue *list = queue_of(device, queue);
    *(list->first ? &list->last->next : &list->first) = op;
    list->last = op;
    list->queued++;
    while (below(100) < pretend.eagerness && run_one(device)) continue;
    pretend_run_as(device, PRETEND_HOST);
    return HC_OK;
}

static hc_status queue_copy(hc_device *device, hc_queue queue, hc_copy copy, hc_error *err)
{
    return enqueue(device, queue, &(pretend_operation){COPY, .copy = copy}, err);
}

static hc_status queue_zero(hc_device *device, hc_queue queue, void *memory, size_t bytes,
                            hc_error *err)
{
    return enqueue(device, queue, &(pretend_operation){ZERO, .copy = {memory, NULL, bytes}}, err);
}

static hc_status queue_launch(hc_device *device, hc_queue queue, const hc_launch *launch,
                              hc_error *err)
{
    pretend.kernels[queue % HC_QUEUES] += launch->kernel != NULL;
    return enqueue(device, queue, &(pretend_operation){LAUNCH, .launch = *launch}, err);
}

static hc_status queue_signal(hc_device *device, hc_queue queue, hc_counters counters,
                              uint64_t value, hc_error *err)
{
    assert_true(device->info.has_counters);
    const pretend_operation op = {SIGNAL, .counters = counters, .value = value};
    return enqueue(device, queue, &op, err);
}

static hc_status queue_await(hc_device *device, hc_queue queue, hc_counters counters,
                             uint64_t value, hc_error *err)
{
    const pretend_operation op = {AWAIT, .counters = counters, .value = value};
    return enqueue(device, queue, &op, err);
}

static void release(hc_device *device, hc_counters counters)
{
    hc_cpu_signal(device, 0, counters, UINT64_MAX, NULL);
}

static hc_status mark(hc_device *device, hc_queue queue, hc_error *err)
{
    (void)err;
    queue_of(device, queue)->marked = queue_of(device, queue)->queued;
    return HC_OK;
}

static hc_status follow(hc_device *device, hc_queue waiter, hc_queue other, hc_error *err)
{
    const pretend_operation op = {FOLLOW, .followed = {other, queue_of(device, other)->marked}};
    return enqueue(device, waiter, &op, err);
}

static moment end_of(const hc_device *device, hc_queue queue)
{
    return (moment){queue, queue_of(device, queue)->queued};
}

static bool is_busy(hc_device *device, hc_queue queue)
{
    return !run_until(device, end_of(device, queue));
}

static hc_status wait_for(hc_device *device, hc_queue queue, hc_error *err)
{
    pretend.waits++;
    while (is_busy(device, queue)) continue;
    return health_of(device, queue, err);
}

static hc_status take_stamp(hc_device *device, hc_queue queue, hc_stamp *stamp, hc_error *err)
{
    if (!stamp->event) stamp->event = malloc(sizeof(moment));
    if (!stamp->event) return hc_fail_memory(err);
    *(moment *)stamp->event = end_of(device, queue);
    return HC_OK;
}

static void free_stamp(hc_device *device, hc_stamp *stamp)
{
    (void)device;
    free(stamp->event);
}

static bool seconds_between(hc_device *device, const hc_stamp *first, const hc_stamp *second,
                            double *seconds)
{
    *seconds = 0;
    return run_until(device, *(moment *)first->event) &&
           run_until(device, *(moment *)second->event);
}

void pretend_add_queue_ops(hc_device_ops *ops)
{
    ops->copy = queue_copy;
    ops->zero = queue_zero;
    ops->launch = queue_launch;
    ops->signal = queue_signal;
    ops->await = queue_await;
    ops->release = release;
    ops->mark = mark;
    ops->follow = follow;
    ops->is_busy = is_busy;
    ops->wait = wait_for;
    ops->stamp = take_stamp;
    ops->free_stamp = free_stamp;
    ops->seconds_between = seconds_between;
}
