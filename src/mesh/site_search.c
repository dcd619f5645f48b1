#include "mesh/site_search.h"

/// Nearby sites are sorted into this many equal steps of squared distance.
enum { RINGS = 64 };

static void list_images(hc_search *search)
{
    const hc_sites *box = search->tree->input;
    search->view_count = 1;
    for (int axis = 0; axis < box->dim; axis++) {
        if (!box->periodic[axis]) continue;
        const int count = search->view_count;
        for (int v = count; v < 3 * count; v++) {
            search->views[v] = search->views[v % count];
            search->views[v].image[axis] = v < 2 * count ? -1 : 1;
        }
        search->view_count *= 3;
    }
}

static void place_viewpoints(hc_search *search)
{
    for (int v = 0; v < search->view_count; v++)
        for (int axis = 0; axis < search->tree->input->dim; axis++) {
            hc_viewpoint *view = &search->views[v];
            const double shift = -view->image[axis] * search->tree->input->length[axis];
            view->at[axis] = search->site->at[axis] + shift;
            view->residue[axis] = hc_sum_residue(search->site->at[axis], shift);
        }
}

static void narrow_range(hc_search *search)
{
    double farthest = 0;
    for (int n = 0; n < search->nearby_count; n++)
        farthest = hc_max(farthest, search->nearby[n].distance_squared);
    search->range_squared = 0.7 * farthest;
    int kept = 0;
    for (int n = 0; n < search->nearby_count; n++) {
        search->nearby[kept] = search->nearby[n];
        kept += search->nearby[n].distance_squared < search->range_squared;
    }
    search->nearby_count = kept;
}

static void gather_leaf(hc_search *search, const hc_viewpoint *view, const hc_tree_node *leaf)
{
    const hc_tree_site *sites = search->tree->sites;
    int count = search->nearby_count;
    for (const hc_tree_site *site = &sites[leaf->first]; site < &sites[leaf->end]; site++) {
        double link[HC_AXES];
        hc_look_at(view, site->at, link);
        const double distance_squared = hc_dot(link, link);
        search->nearby[count] = (hc_neighbour){site, view, distance_squared};
        count += (distance_squared < search->range_squared) & (site != search->site);
    }
    search->nearby_count = count;
    while (search->nearby_count > HC_MAX_NEARBY) narrow_range(search);
}

static void gather(hc_search *search, const hc_viewpoint *view, int64_t index)
{
    const hc_tree_node *nodes = search->tree->nodes;
    if (index >= search->tree->first_leaf) {
        gather_leaf(search, view, &nodes[index]);
        return;
    }
    const double gaps[2] = {hc_gap_squared(view, &nodes[2 * index]),
                            hc_gap_squared(view, &nodes[2 * index + 1])};
    const int near = gaps[1] < gaps[0];
    if (gaps[near] < search->range_squared) gather(search, view, 2 * index + near);
    if (gaps[!near] < search->range_squared) gather(search, view, 2 * index + !near);
}

/// Roughly by distance, which is enough to make most cuts final.
static void sort_nearby(hc_search *search)
{
    hc_neighbour unsorted[HC_MAX_NEARBY];
    int rings[HC_MAX_NEARBY], starts[RINGS + 2] = {0};
    for (int n = 0; n < search->nearby_count; n++) {
        unsorted[n] = search->nearby[n];
        rings[n] = (int)(unsorted[n].distance_squared / search->range_squared * RINGS);
        starts[rings[n] + 1]++;
    }
    for (int ring = 0; ring < RINGS; ring++) starts[ring + 1] += starts[ring];
    for (int n = 0; n < search->nearby_count; n++) search->nearby[starts[rings[n]]++] = unsorted[n];
}

void hc_search_start(hc_search *search, const hc_site_tree *tree)
{
    *search = (hc_search){.tree = tree};
    for (int axis = 0; axis < tree->input->dim; axis++)
        search->range_squared += tree->input->length[axis] * tree->input->length[axis];
    list_images(search);
}

void hc_search_around(hc_search *search, const hc_tree_site *site)
{
    search->site = site;
    place_viewpoints(search);
    search->nearby_count = 0;
    for (int v = 0; v < search->view_count; v++)
        if (hc_gap_squared(&search->views[v], &search->tree->nodes[1]) < search->range_squared)
            gather(search, &search->views[v], 1);
    sort_nearby(search);
}

void hc_search_adapt(hc_search *search, double wanted_squared)
{
    const double most_growth = search->nearby_count > HC_MAX_NEARBY / 2 ? 0.9 : 4;
    search->range_squared = hc_min(0.75 * search->range_squared + 0.25 * wanted_squared,
                                   most_growth * search->range_squared);
}
