#include "device/share.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"

int hc_share_cores(const cpu_set_t *allowed, int ranks, int rank, double quota)
{
    double share = 0;
    for (int core = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, &allowed[rank])) continue;
        int users = 0;
        for (int other = 0; other < ranks; other++) users += CPU_ISSET(core, &allowed[other]) != 0;
        share += 1.0 / users;
    }
    // Rounded down, because a thread that waits for a core holds up all the others.
    return (int)fmax(1, fmin(share, quota / ranks) + 1e-6);
}

typedef struct {
    hc_room room;
    int ranks;
} pool;

static void join(pool *shared, hc_room room)
{
    shared->room.needed += room.needed;
    shared->room.available =
        shared->ranks++ ? fmin(shared->room.available, room.available) : room.available;
}

static hc_status check(pool shared, const char *memory, const char *owner, hc_error *err)
{
    if (shared.room.needed <= shared.room.available) return HC_OK;
    char sharers[64] = "";
    if (shared.ranks > 1)
        snprintf(sharers, sizeof sharers, " for the %d ranks on one %s", shared.ranks, owner);
    return hc_fail(err, HC_FAILED,
                   "the run needs %s of %s%s, but %s is available; use a smaller size or more %ss",
                   hc_format_bytes(shared.room.needed).text, memory, sharers,
                   hc_format_bytes(shared.room.available).text, owner);
}

hc_status hc_share_memory(const hc_claim *claims, int ranks, int rank, hc_error *err)
{
    pool host = {0}, gpu = {0};
    for (int other = 0; other < ranks; other++) {
        join(&host, claims[other].host);
        if (hc_hash_equal(claims[other].card, claims[rank].card)) join(&gpu, claims[other].gpu);
    }
    HC_TRY(check(gpu, "GPU memory", "GPU", err));
    return check(host, "memory", "node", err);
}
