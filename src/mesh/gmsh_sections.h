// The sections of an MSH file that describe a mesh. Each function starts after the section's header
// and stops before its end.
#pragma once

#include "base/map.h"
#include "mesh/elements.h"
#include "mesh/gmsh_scanner.h"

typedef struct {
    hc_scanner in;
    hc_elements elements;
    int mentions;               ///< of entities and physical groups, so far
    hc_map groups, memberships; ///< positions in those of `elements` plus 1, by dimension and tag
} hc_gmsh_reader;

void hc_gmsh_read_names(hc_gmsh_reader *reader);

void hc_gmsh4_read_entities(hc_gmsh_reader *reader);
void hc_gmsh4_read_nodes(hc_gmsh_reader *reader);
void hc_gmsh4_read_elements(hc_gmsh_reader *reader);

void hc_gmsh2_read_nodes(hc_gmsh_reader *reader);
void hc_gmsh2_read_parametric_nodes(hc_gmsh_reader *reader);
void hc_gmsh2_read_elements(hc_gmsh_reader *reader);
