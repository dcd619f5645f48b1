// The ranks of a node that see the same GPUs take them in turn. That suits a launcher that shows
// each rank all of the node's GPUs, one of them or a few, wherever it places the ranks.
#include "device/binding.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Puts the GPUs that HALOCLINE_GPUS lists, if it is set, in place of the visible ones.
static hc_status apply_setting(hc_visible_gpus *visible, hc_error *err)
{
    const char *setting = getenv("HALOCLINE_GPUS");
    if (!setting || !*setting) return HC_OK;
    hc_visible_gpus listed = {0};
    for (const char *at = setting;;) {
        char *end;
        const long number = strtol(at, &end, 10);
        if (end == at || number < 0 || number >= visible->count ||
            listed.count == HC_MAX_VISIBLE_GPUS)
            return hc_fail(err, HC_INVALID,
                           "HALOCLINE_GPUS must be up to %d numbers from 0 to %d with commas "
                           "between them, not '%s'",
                           HC_MAX_VISIBLE_GPUS, visible->count - 1, setting);
        listed.gpus[listed.count++] = visible->gpus[number];
        at = end + strspn(end, " \t\r\n");
        if (!*at) break;
        at += *at == ',';
    }
    *visible = listed;
    return HC_OK;
}

static hc_status find_turn(hc_device *device, hc_status status, const hc_visible_gpus *visible,
                           int *turn, hc_error *err)
{
    hc_hash view = {0};
    for (int i = 0; i < visible->count; i++)
        view = hc_hash_bytes(view, &visible->gpus[i].id, sizeof view);
    hc_comm *node = hc_comm_node(device->comm);
    void *views = NULL;
    HC_TRY(hc_gather_records(device->comm, node, status, &view, sizeof view, &views, err));
    for (int rank = 0; rank < hc_comm_rank(node); rank++)
        *turn += hc_hash_equal(((hc_hash *)views)[rank], view);
    free(views);
    return HC_OK;
}

hc_status hc_bind_gpus(hc_device *device, hc_device_request request, hc_error *err)
{
    hc_visible_gpus visible = {0};
    int turn = 0;
    hc_status status = device->ops->list_gpus(&visible, err);
    if (!status && !request.callers) status = apply_setting(&visible, err);
    HC_TRY(find_turn(device, status, &visible, &turn, err));
    device->gpus[0] = visible.gpus[request.callers ? visible.current : turn % visible.count];
    if (!hc_comm_is_alone()) return HC_OK;

    // Blocks are of one size, so a GPU of another model would hold the rest up or be held up.
    int *cards = &device->info.cards;
    for (int i = 1; i < visible.count && *cards < request.cards && *cards < HC_MAX_CARDS; i++)
        if (hc_hash_equal(visible.gpus[i].model, device->gpus[0].model))
            device->gpus[(*cards)++] = visible.gpus[i];
    return HC_OK;
}

void hc_device_gather_placements(hc_device *device, hc_placement *placements)
{
    hc_placement mine[HC_MAX_CARDS] = {0};
    for (int card = 0; card < device->info.cards; card++) {
        mine[card].rank = hc_comm_rank(device->comm);
        mine[card].gpu = device->gpus[card].number;
        gethostname(mine[card].host, sizeof mine[card].host - 1);
        memcpy(mine[card].bus, device->gpus[card].bus, sizeof mine[card].bus);
    }
    hc_comm_gather_all(device->comm, mine, placements, (size_t)device->info.cards * sizeof *mine);
}
