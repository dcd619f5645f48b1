// Carves the Voronoi cell of each site, and shows it to a visitor.
#pragma once

#include "mesh/polytope.h"
#include "mesh/site_tree.h"

/// A batch is this many sites in the tree's order, which one thread takes in turn.
enum { HC_BATCH_SITES = 512 };

/// Gets a measured cell, whose planes are `across` from an index in the input or from HC_WALL.
/// Returns false to stop, which is reported as a lack of memory.
typedef bool hc_cell_visitor(void *context, int64_t batch, const hc_tree_site *site,
                             const hc_polytope *cell);

/// Visits the cells of the batches from `first` to `end - 1`. Neither they nor the failure that
/// is reported depend on `threads`.
hc_status hc_voronoi_visit(const hc_site_tree *tree, int64_t first, int64_t end, int threads,
                           hc_cell_visitor *visit, void *context, hc_error *err);
