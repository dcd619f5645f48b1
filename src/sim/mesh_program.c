// A program on a mesh: its stretches of cells, and its kernel's arguments.
#include <stdlib.h>
#include <string.h>

#include "sim/program.h"

static int64_t cut_stretches(int64_t first, int64_t end, int width, hc_stretch *stretches)
{
    int64_t count = 0;
    for (; first < end; first += width)
        stretches[count++] = (hc_stretch){(int)first, (int)hc_lesser(first + width, end)};
    return count;
}

hc_status hc_upload_stretches(hc_program *program, const hc_storage *storage, int card,
                              hc_error *err)
{
    const hc_setup *setup = storage->setup;
    hc_part *part = &program->parts[0];
    const hc_share_counts *count = &hc_share_on(setup, card)->count;
    const int64_t core = program->overlaps ? count->core : count->owned;
    const int width = part->variant.shape.width;
    hc_stretch *stretches = calloc((size_t)(count->owned / width) + 2, sizeof *stretches);
    if (!stretches) return hc_fail_memory(err);
    hc_tiling *tiling = &part->tilings[card];
    tiling->core = cut_stretches(0, core, width, stretches);
    tiling->count =
        tiling->core + cut_stretches(core, count->owned, width, stretches + tiling->core);
    const hc_status status =
        hc_device_upload(setup->device, card, stretches, (size_t)tiling->count * sizeof *stretches,
                         &tiling->tiles, err);
    free(stretches);
    return status;
}

hc_status hc_need_measures(const hc_program *program, hc_storage *storage, hc_error *err)
{
    const hc_schedule *schedule = &program->parts[0].variant.schedule;
    for (int n = 0; n < schedule->args[HC_ARG_LINE].count; n++) {
        const hc_id leaf = schedule->cone.items[schedule->args[HC_ARG_LINE].items[n]].id;
        HC_TRY(hc_mesh_need_measure(&storage->mesh, storage->setup, leaf, err));
    }
    return HC_OK;
}

char *hc_pack_mesh_frame(const hc_program *program, const hc_storage *storage, int card,
                         int64_t first_stretch)
{
    const hc_part *part = &program->parts[0];
    const hc_residence *residence = &program->residence;
    hc_mesh_frame frame = hc_mesh_frame_of(&storage->mesh, card);
    frame.stretches = (const hc_stretch *)part->tilings[card].tiles + first_stretch;
    frame.totals = program->card_totals[card];
    frame.data = storage->lookups.data_tables[card];
    if (residence->values) {
        frame.uniforms = (const double *)residence->values[card] + residence->first_uniform;
        frame.halted = (const double *)residence->values[card] + residence->halted;
    }
    return mempcpy(part->args, &frame, sizeof frame);
}
