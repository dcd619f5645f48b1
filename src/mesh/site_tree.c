#include "mesh/site_tree.h"

#include <math.h>
#include <stdlib.h>

#include "mesh/vector.h"

/// Reorders the sites from `lo` to `hi` so that none before `middle` is higher than any from there
/// on (Hoare's selection). Pivots are scattered, since sites often come in regular orders.
static void split_at(hc_tree_site *sites, int64_t lo, int64_t hi, int64_t middle, int axis)
{
    uint64_t scatter = (uint64_t)middle;
    while (lo < hi) {
        scatter = scatter * 6364136223846793005U + 1442695040888963407U;
        const double pivot = sites[lo + (int64_t)(scatter >> 33) % (hi - lo + 1)].at[axis];
        int64_t up = lo, down = hi;
        while (up <= down) {
            while (sites[up].at[axis] < pivot) up++;
            while (sites[down].at[axis] > pivot) down--;
            if (up > down) break;
            const hc_tree_site swapped = sites[up];
            sites[up++] = sites[down];
            sites[down--] = swapped;
        }
        if (down < middle) lo = up;
        if (middle < up) hi = down;
    }
}

static hc_tree_node enclose(const hc_tree_site *sites, int64_t first, int64_t end)
{
    hc_tree_node node = {
        {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, first, end};
    for (int64_t s = first; s < end; s++)
        for (int axis = 0; axis < HC_AXES; axis++) {
            node.lo[axis] = hc_min(node.lo[axis], sites[s].at[axis]);
            node.hi[axis] = hc_max(node.hi[axis], sites[s].at[axis]);
        }
    return node;
}

static void split_node(hc_site_tree *tree, int64_t index)
{
    const hc_tree_node *node = &tree->nodes[index];
    int widest = 0;
    for (int axis = 1; axis < HC_AXES; axis++)
        if (node->hi[axis] - node->lo[axis] > node->hi[widest] - node->lo[widest]) widest = axis;
    const int64_t middle = (node->first + node->end) / 2;
    split_at(tree->sites, node->first, node->end - 1, middle, widest);
    tree->nodes[2 * index] = enclose(tree->sites, node->first, middle);
    tree->nodes[2 * index + 1] = enclose(tree->sites, middle, node->end);
}

static void fit_shell(hc_site_tree *tree, int64_t index)
{
    const hc_tree_site *sites = &tree->sites[tree->nodes[index].first];
    const int64_t count = tree->nodes[index].end - tree->nodes[index].first;
    const double *samples[HC_SHELL_SAMPLES];
    for (int s = 0; s < HC_SHELL_SAMPLES; s++)
        samples[s] = sites[s * (count - 1) / (HC_SHELL_SAMPLES - 1)].at;
    hc_shell shell;
    if (!hc_shell_orient(&shell, tree->input->dim, samples)) return;
    for (int64_t s = 0; s < count; s++) hc_shell_include(&shell, sites[s].at);
    tree->shells[index] = shell;
}

hc_status hc_site_tree_build(const hc_sites *sites, int threads, hc_site_tree *tree, hc_error *err)
{
    *tree = (hc_site_tree){.input = sites, .first_leaf = 1};
    while (tree->first_leaf * HC_LEAF_SITES < sites->count) tree->first_leaf *= 2;
    tree->sites = calloc((size_t)sites->count, sizeof *tree->sites);
    tree->nodes = calloc(2 * (size_t)tree->first_leaf, sizeof *tree->nodes);
    tree->shells = calloc(2 * (size_t)tree->first_leaf, sizeof *tree->shells);
    if (!tree->sites || !tree->nodes || !tree->shells) return hc_fail_memory(err);
    for (int64_t s = 0; s < sites->count; s++) {
        tree->sites[s].index = s;
        for (int axis = 0; axis < sites->dim; axis++)
            tree->sites[s].at[axis] = sites->points[s][axis];
    }
    tree->nodes[1] = enclose(tree->sites, 0, sites->count);
    for (int64_t level = 1; level < tree->first_leaf; level *= 2) {
#pragma omp parallel for num_threads(threads)
        for (int64_t index = level; index < 2 * level; index++) split_node(tree, index);
    }
#pragma omp parallel for schedule(dynamic, 16) num_threads(threads)
    for (int64_t index = 1; index < 2 * tree->first_leaf; index++) fit_shell(tree, index);
    return HC_OK;
}

void hc_site_tree_free(hc_site_tree *tree)
{
    free(tree->sites);
    free(tree->nodes);
    free(tree->shells);
    *tree = (hc_site_tree){0};
}
