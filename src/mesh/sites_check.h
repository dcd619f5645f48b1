// What sites must satisfy to have Voronoi cells, and the messages when they do not.
#pragma once

#include "mesh/sites.h"

/// Checks the box, and that each point is inside it.
hc_status hc_sites_check(const hc_sites *sites, hc_error *err);

/// Fails, naming a site whose cell has too many faces.
hc_status hc_sites_refuse_crowded(const hc_sites *sites, int64_t index, hc_error *err);

/// Sites must be farther apart than this.
double hc_sites_resolution(const hc_sites *sites);

/// Fails, naming two sites that are not.
hc_status hc_sites_refuse_pair(const hc_sites *sites, int64_t a, int64_t b, bool through_seam,
                               hc_error *err);
