// A k-d tree of sites. It halves them by number, so that it is balanced however they cluster.
#pragma once

#include "mesh/shell.h"
#include "mesh/sites.h"

enum { HC_LEAF_SITES = 16 };

typedef struct {
    double at[HC_AXES];
    int64_t index; ///< in the input
} hc_tree_site;

/// Holds `sites[first]` to `sites[end - 1]`, and their bounds.
typedef struct {
    double lo[HC_AXES], hi[HC_AXES];
    int64_t first, end;
} hc_tree_node;

/// Starts zeroed. The root is node 1, and the children of node n are 2n and 2n + 1.
typedef struct {
    const hc_sites *input;
    hc_tree_site *sites; ///< those that are close in this order are close in space
    hc_tree_node *nodes;
    hc_shell *shells; ///< for each node
    int64_t first_leaf;
} hc_site_tree;

/// Borrows `sites`. The result does not depend on `threads`. Free it even after a failure.
hc_status hc_site_tree_build(const hc_sites *sites, int threads, hc_site_tree *tree, hc_error *err);

void hc_site_tree_free(hc_site_tree *tree);
