// MSH files for tests, and what must hold of any mesh that is read from one.
#pragma once

#include "base/text.h"
#include "mesh/gmsh.h"
#include "testing.h"

#define MSH2_HEADER "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
#define MSH4_HEADER "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n"

typedef struct {
    hc_mesh mesh;
    hc_shapes shapes;
    hc_error err;
} msh_result;

/// A file of tests/data/mesh. The caller frees its bytes.
hc_text msh_load(const char *name);

/// A 2.2 file from three lists, whose items end with semicolons: names as `dim tag "name"`, nodes
/// as `x y z`, and elements as `type group nodes...`. Nodes and elements are numbered from 1.
hc_text msh_compose(const char *names, const char *nodes, const char *elements);

/// Parses a copy with nothing to spare around it, under the name "test.msh".
hc_status msh_parse(const char *bytes, size_t length, msh_result *result);

/// Frees the file, which must give a sound mesh.
msh_result msh_accept(hc_text file);

void msh_free(msh_result *result);

/// Every cell is closed and has the volume that its faces enclose, and its site is behind them all.
void msh_assert_sound(const msh_result *result, double tolerance);
