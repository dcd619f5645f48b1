// Whether a run's files can hold a model's results.
#include "io/monitors.h"
#include "io/probe_file.h"
#include "io/snapshot.h"
#include "sim/private.h"

hc_status hc_check_result_names(const hc_model *model, hc_error *err)
{
    for (int k = 0; k < model->output_groups.count; k++)
        HC_TRY(hc_snapshot_check_name(model->output_groups.items[k].name, model->mesh, err));
    for (int k = 0; k < model->monitor_groups.count; k++)
        HC_TRY(hc_monitors_check_name(model->monitor_groups.items[k].name, err));
    for (int k = 0; k < model->probes.count; k++)
        HC_TRY(hc_probes_check_name(model->probes.items[k].group.name, err));
    return HC_OK;
}

hc_status hc_sim_check_savable(const hc_sim *sim, hc_error *err)
{
    HC_TRY(hc_probes_check_count(sim->info.probe_count, err));
    return hc_check_result_names(sim->setup->model, err);
}
