// Seeded models on small meshes, whose fields stay finite and irregular.
#pragma once

#include <stdint.h>

typedef struct {
    char *text;          ///< the caller frees it
    int64_t least_cells; ///< the mesh has at least so many
} random_mesh_model;

random_mesh_model random_mesh_model_create(uint64_t seed);
