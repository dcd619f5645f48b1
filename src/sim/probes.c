// Handing the probes' records to whoever listens.
#include "sim/private.h"

void hc_sim_listen(hc_sim *sim, hc_probe_listener *listener, void *user)
{
    sim->listener = listener;
    sim->listeners_data = user;
}

hc_status hc_sim_hand_over_records(hc_sim *sim, hc_error *err)
{
    hc_storage *storage = &sim->storage;
    if (!storage->recorder.rows) return HC_OK;
    HC_TRY(hc_storage_settle(storage, err));
    hc_recorder_work_out(&storage->recorder, sim->setup, &storage->lookups, storage->recorder.rows);
    const hc_probe_rows rows = hc_recorder_take(&storage->recorder, sim->setup, sim->now.step);
    const hc_status status = sim->listener ? sim->listener(&rows, sim->listeners_data, err) : HC_OK;
    return hc_comm_agree(sim->setup->comm, status, err) ? hc_sim_break(sim, err) : HC_OK;
}
