// Finds the sites near to one site, among them the periodic images.
#pragma once

#include "mesh/site_tree.h"
#include "mesh/vector.h"

enum { HC_MAX_NEARBY = 192 };

/// The site as one periodic image of the others sees it.
typedef struct {
    int16_t image[HC_AXES];
    double at[HC_AXES], residue[HC_AXES]; ///< their sum is exact
} hc_viewpoint;

typedef struct {
    const hc_tree_site *site;
    const hc_viewpoint *view;
    double distance_squared;
} hc_neighbour;

typedef struct {
    const hc_site_tree *tree;
    const hc_tree_site *site;
    hc_viewpoint views[HC_REGIONS]; ///< the unshifted one first
    int view_count, nearby_count;
    double range_squared;
    /// Every other site that is closer than the range, roughly the nearest first.
    hc_neighbour nearby[HC_MAX_NEARBY + HC_LEAF_SITES];
} hc_search;

void hc_search_start(hc_search *search, const hc_site_tree *tree);

/// Narrows the range if too many sites are within it.
void hc_search_around(hc_search *search, const hc_tree_site *site);

/// Moves the range of later searches towards the one that would have sufficed for the last.
void hc_search_adapt(hc_search *search, double wanted_squared);

/// The vector from the site to an image of `point`.
static inline void hc_look_at(const hc_viewpoint *view, const double *point, double *link)
{
    link[0] = point[0] - view->at[0] - view->residue[0];
    link[1] = point[1] - view->at[1] - view->residue[1];
    link[2] = point[2] - view->at[2] - view->residue[2];
}

/// From the site to an image of the bounds of `node`.
static inline double hc_gap_squared(const hc_viewpoint *view, const hc_tree_node *node)
{
    double nearest[HC_AXES], link[HC_AXES];
    hc_clamp(view->at, node->lo, node->hi, nearest);
    hc_look_at(view, nearest, link);
    return hc_dot(link, link);
}
