#include "placements.h"

#include <stdlib.h>
#include <string.h>

#include "units.h"

enum { MOST_NODES = 4, MOST_PER_NODE = 8 };

static int by_host_and_rank(const void *left, const void *right)
{
    const hc_placement *a = left, *b = right;
    const int order = strcmp(a->host, b->host);
    return order ? order : a->rank != b->rank ? a->rank - b->rank : a->gpu - b->gpu;
}

static void print_node(FILE *out, const hc_placement *node, int count)
{
    fprintf(out, "  %s:", node->host);
    for (int p = 0; p < count && p < MOST_PER_NODE; p++)
        fprintf(out, "%s rank %d on GPU %d (%s)", p ? "," : "", node[p].rank, node[p].gpu,
                node[p].bus);
    if (count > MOST_PER_NODE) fprintf(out, ", and %d more", count - MOST_PER_NODE);
    fputc('\n', out);
}

// By address, because ranks that each see one GPU all call it 0.
static int count_gpus(const hc_placement *node, int count)
{
    int gpus = 0;
    for (int p = 0; p < count; p++) {
        int first = 0;
        while (strcmp(node[first].bus, node[p].bus) != 0) first++;
        gpus += first == p;
    }
    return gpus;
}

void print_placements(FILE *out, const hc_sim_info *info)
{
    const int count = info->placement_count;
    hc_placement *sorted = malloc((size_t)count * sizeof *sorted);
    if (!sorted) return;
    memcpy(sorted, info->placements, (size_t)count * sizeof *sorted);
    qsort(sorted, (size_t)count, sizeof *sorted, by_host_and_rank);

    int nodes = 0, gpus = 0;
    for (int first = 0, end = 0; first < count; first = end, nodes++) {
        while (end < count && strcmp(sorted[end].host, sorted[first].host) == 0) end++;
        if (nodes < MOST_NODES) print_node(out, sorted + first, end - first);
        gpus += count_gpus(sorted + first, end - first);
    }
    if (nodes > MOST_NODES)
        fprintf(out, "  and %s\n", counted(nodes - MOST_NODES, "more node").text);
    if (gpus < info->ranks)
        fprintf(out, "  %d ranks share %s\n", info->ranks, counted(gpus, "GPU").text);
    free(sorted);
}
