// What a program needs before and after its simulations.
#include "halocline/run.h"

#include <stdlib.h>

#include "base/text.h"
#include "device/device.h"

static int world_rank;

hc_status hc_init(hc_error *err)
{
    HC_TRY(hc_comm_startup(err));
    hc_comm *world;
    HC_TRY(hc_comm_create(NULL, &world, err));
    world_rank = hc_comm_rank(world);
    hc_comm_destroy(world);
    return HC_OK;
}

void hc_finalize(void) { hc_comm_shutdown(); }

int hc_world_rank(void) { return world_rank; }

const char *hc_version(void) { return HC_VERSION; }

#ifdef HC_HAVE_CAIRO
#define PICTURES "drawn with cairo"
#else
#define PICTURES "none; install cairo and build again"
#endif

hc_status hc_describe_system(char **text, hc_error *err)
{
    *text = NULL;
    hc_comm *world;
    HC_TRY(hc_comm_create(NULL, &world, err));
    int64_t nodes = hc_comm_rank(hc_comm_node(world)) == 0;
    hc_comm_reduce_i64(world, HC_COMM_SUM, &nodes, 1);

    const int indent = HC_DESCRIPTION_INDENT;
    hc_text lines = {0};
    hc_text_add(&lines, "%-*s%s\n", indent, "Halocline", hc_version());
    hc_text_add(&lines, "%-*s%s\n", indent, "pictures", PICTURES);
    hc_text_add(&lines, "%-*s%s\n", indent, "MPI", hc_comm_library());
    hc_text_add(&lines, "%-*s%d on %d node%s\n", indent, "ranks", hc_comm_size(world), (int)nodes,
                nodes == 1 ? "" : "s");
    hc_device_describe(&lines);

    const hc_status status = hc_comm_agree(world, hc_text_finish(&lines, text, err), err);
    hc_comm_destroy(world);
    if (status) {
        free(*text);
        *text = NULL;
    }
    return status;
}
