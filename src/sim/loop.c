#include "sim/loop.h"

#include "sim/launch.h"

enum {
    MOST_SHARES = 16, ///< each sends its totals to all, so beyond this MPI's trees are quicker
    FEWEST_ROUNDS_AHEAD = 4,
    MOST_ROUNDS_AHEAD = 32,
};

bool hc_runs_loops_itself(const hc_setup *setup)
{
    return setup->mesh && setup->mesh->share_count <= MOST_SHARES &&
           (!setup->device || hc_device_get_info(setup->device)->queued);
}

static const hc_action *action_of(const hc_device_loop *loop, const hc_script *script, int leg)
{
    return &script->actions.items[loop->circuit.legs.items[leg].action];
}

static hc_status allocate(hc_device_loop *loop, const hc_script *script, hc_setup *setup,
                          hc_error *err)
{
    HC_CATCH(&setup->arena, err);
    const size_t bytes = loop->circuit.values * sizeof(double);
    loop->pool = HC_NEW(&setup->arena, hc_pool, 1);
    loop->gatherings = HC_NEW(&setup->arena, hc_exchange *, loop->circuit.legs.count);
    size_t most = sizeof(hc_total);
    for (int leg = 0; leg < loop->circuit.legs.count; leg++)
        most = (size_t)hc_greater((int64_t)most,
                                  (int64_t)hc_total_bytes(&action_of(loop, script, leg)->pass));
    for (int card = 0; card < setup->cards; card++) {
        HC_TRY(hc_device_alloc(setup->device, card, bytes, &loop->card_values[card], err));
        HC_TRY(hc_device_alloc(setup->device, card, most * setup->mesh->share_count,
                               &loop->all_totals[card], err));
    }
    return hc_device_alloc_pinned(setup->device, bytes, (void **)&loop->values, err);
}

// From origin 0 on every share to that share's place in origin 1 on all of them.
static hc_status route_totals(const hc_setup *setup, int64_t bytes, hc_arena *arena,
                              hc_route *routes, hc_error *err)
{
    HC_CATCH(arena, err);
    const hc_layout layout = {bytes, {bytes}};
    for (int card = 0; card < setup->cards; card++) {
        hc_route *route = &routes[card];
        route->origins = 2;
        for (int peer = 0; peer < setup->mesh->share_count; peer++) {
            const bool is_own = peer == setup->mesh->first_share + card;
            hc_box_copy out = hc_copy_of_cells(bytes, (int64_t[]){1, 1, 1}), in = out;
            in.to = hc_place_in_array(1, &layout, (int64_t[HC_AXES]){peer});
            out.from = hc_place_densely(0, &out);
            out.to = is_own ? in.to : hc_place_in_message(arena, &route->outbox, peer, &out);
            HC_PUSH(arena, route->departures, out);
            if (is_own) continue;
            in.from = hc_place_in_message(arena, &route->inbox, peer, &in);
            HC_PUSH(arena, route->arrivals, in);
        }
    }
    return HC_OK;
}

hc_status hc_loop_load(hc_device_loop *loop, const hc_script *script, hc_storage *storage,
                       hc_error *err)
{
    hc_setup *setup = storage->setup;
    hc_status status = hc_comm_agree(setup->comm, allocate(loop, script, setup, err), err);
    for (int leg = 0; leg < loop->circuit.legs.count && !status; leg++) {
        const int64_t bytes = (int64_t)hc_total_bytes(&action_of(loop, script, leg)->pass);
        if (!bytes || setup->mesh->share_count == 1) continue;
        hc_arena arena = {0};
        hc_route routes[HC_MAX_CARDS] = {0};
        status = hc_comm_agree(setup->comm, route_totals(setup, bytes, &arena, routes, err), err);
        if (!status)
            status = hc_exchange_create(storage->network, routes, &loop->gatherings[leg], err);
        hc_arena_free(&arena);
    }
    return status;
}

void hc_loop_free(hc_device_loop *loop, const hc_setup *setup)
{
    for (int leg = 0; loop->gatherings && leg < loop->circuit.legs.count; leg++)
        hc_exchange_destroy(loop->gatherings[leg]);
    for (int card = 0; card < setup->cards; card++) {
        hc_device_free(setup->device, loop->card_values[card]);
        hc_device_free(setup->device, loop->all_totals[card]);
    }
    hc_device_free_pinned(setup->device, loop->values);
    *loop = (hc_device_loop){0};
}

static void copy_values(const hc_device_loop *loop, const hc_setup *setup, int card, bool to_card)
{
    void *host = loop->values, *device = loop->card_values[card];
    hc_device_copy(setup->device, hc_queue_on(card, HC_QUEUE_MAIN),
                   (hc_copy){to_card ? device : host, to_card ? host : device,
                             loop->circuit.values * sizeof(double), .rows = 1});
}

static void tally(const hc_device_loop *loop, const hc_setup *setup, int stage, void *const *totals)
{
    for (int card = 0; card < setup->cards; card++) {
        const hc_tally_args args = {loop->card_values[card], totals[card], setup->mesh->share_count,
                                    stage};
        hc_device_launch(setup->device, hc_queue_on(card, HC_QUEUE_MAIN),
                         (hc_launch){loop->tally, &args, sizeof args, .groups = 1, .threads = 1});
    }
}

static void gather_totals(const hc_device_loop *loop, const hc_program *program, int cards,
                          hc_exchange *gathering)
{
    void *origins[HC_MAX_CARDS][2];
    for (int card = 0; card < cards; card++) {
        origins[card][0] = program->card_totals[card];
        origins[card][1] = loop->all_totals[card];
    }
    hc_exchange_begin(gathering, HC_QUEUE_MAIN, origins[0]);
    hc_exchange_end(gathering);
}

static hc_status queue_round(hc_device_loop *loop, const hc_script *script, hc_program *programs,
                             hc_storage *storage, hc_moment now, hc_error *err)
{
    const hc_setup *setup = storage->setup;
    for (int k = 0, stage = 0; k < loop->circuit.legs.count; k++) {
        const hc_leg *leg = &loop->circuit.legs.items[k];
        hc_program *program = &programs[leg->action];
        hc_pool_follow(&storage->pool, setup->plan->graph, script, action_of(loop, script, k));
        if (!leg->variant) continue;
        HC_TRY(hc_storage_catch_up(storage, err));
        program->residence =
            (hc_residence){loop->card_values, leg->first_uniform, loop->circuit.halted};
        hc_program_launch(program, storage, now);
        program->residence.values = NULL;
        if (loop->gatherings[k]) gather_totals(loop, program, setup->cards, loop->gatherings[k]);
        tally(loop, setup, ++stage, loop->gatherings[k] ? loop->all_totals : program->card_totals);
    }
    return HC_OK;
}

// Rounds that were queued after the halt wrote nothing, so the pool goes back to that moment.
static void rewind_pool(const hc_device_loop *loop, const hc_script *script, hc_storage *storage,
                        int64_t legs_done)
{
    storage->pool = *loop->pool;
    for (int64_t k = 0; k < legs_done; k++)
        hc_pool_follow(&storage->pool, storage->setup->plan->graph, script,
                       action_of(loop, script, (int)(k % loop->circuit.legs.count)));
}

hc_status hc_loop_run(hc_device_loop *loop, const hc_script *script, hc_program *programs,
                      hc_storage *storage, double *registers, hc_moment now, int *halted,
                      hc_error *err)
{
    const hc_setup *setup = storage->setup;
    const hc_circuit *circuit = &loop->circuit;
    double *values = loop->values;
    *loop->pool = storage->pool;
    hc_evaluate(setup->plan->graph, &circuit->cone, now, values);
    values[circuit->halted] = 0;
    const double rounds_before = values[circuit->rounds];
    for (int card = 0; card < setup->cards; card++) copy_values(loop, setup, card, true);
    hc_device_wait_all(setup->device); // since the answer comes back to the same place
    tally(loop, setup, 0, loop->all_totals);

    for (int64_t queued = 0; !values[circuit->halted];) {
        const int64_t end = queued + hc_lesser(FEWEST_ROUNDS_AHEAD + queued / 8, MOST_ROUNDS_AHEAD);
        for (; queued < end; queued++)
            HC_TRY(queue_round(loop, script, programs, storage, now, err));
        copy_values(loop, setup, 0, false);
        HC_TRY(hc_storage_settle(storage, err));
    }

    const int leg = (int)values[circuit->halted] - 1;
    const int64_t rounds = (int64_t)(values[circuit->rounds] - rounds_before);
    rewind_pool(loop, script, storage,
                rounds * circuit->legs.count + leg + (circuit->legs.items[leg].variant != NULL));
    for (int m = 0; m < circuit->cone.count; m++) {
        const hc_node *node = hc_cone_node(setup->plan->graph, &circuit->cone, m);
        if (node->op == HC_OP_SCALAR) registers[node->slot] = values[m];
    }
    *halted = circuit->legs.items[leg].action;
    return HC_OK;
}
