// The time and memory that one rank takes to plan an exchange, as the job around it grows:
// 8 fields with corners, 3 deep, on a periodic cube of blocks of 128^3.
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "halo/grid_route.h"

enum { FIELDS = 8, WIDTH = 3, BLOCK = 128, PADDED = BLOCK + 2 * WIDTH, SAMPLES = 4096 };

static hc_status measure(int side, hc_error *err)
{
    const int64_t size = (int64_t)side * BLOCK;
    const hc_partition partition = {
        3, {size, size, size}, {true, true, true}, {side, side, side}, side * side * side};
    hc_layout layouts[FIELDS];
    hc_reach reach[FIELDS];
    for (int f = 0; f < FIELDS; f++) {
        layouts[f] = (hc_layout){8, {8, 8 * PADDED, 8 * PADDED * PADDED}};
        reach[f] = (hc_reach){{{WIDTH, WIDTH}, {WIDTH, WIDTH}, {WIDTH, WIDTH}}, HC_ALL_REGIONS};
    }
    const hc_grid_shape shape = {&partition, layouts, reach, FIELDS};
    double bytes = 0, neighbours = 0;
    const double began = hc_clock();
    for (int64_t sample = 0; sample < SAMPLES; sample++) {
        hc_arena arena = {0};
        hc_route route;
        const int rank = (int)(sample * partition.ranks / SAMPLES);
        const hc_status status = hc_grid_route(&shape, rank, &arena, &route, err);
        bytes = fmax(bytes, (double)arena.allocated);
        neighbours = fmax(neighbours, route.inbox.messages.count);
        hc_arena_free(&arena);
        if (status) return status;
    }
    printf("| %d | %.0f | %.0f | %.0f |\n", partition.ranks, neighbours,
           1e6 * (hc_clock() - began) / SAMPLES, bytes / 1024);
    return HC_OK;
}

int main(void)
{
    puts("| Blocks | Neighbours | Microseconds | KiB |\n|---|---|---|---|");
    hc_error err;
    for (int side = 2; side <= 128; side *= 2)
        if (measure(side, &err)) {
            fprintf(stderr, "%s\n", err.message);
            return 1;
        }
    return 0;
}
