// A grid whose every byte tells its field, cell and round, so that a wrong copy shows.
#pragma once

#include "program.h"

enum { MOST_FIELDS = 3 };

typedef struct {
    hc_halo_grid grid;
    hc_halo_box box;
    int count;
    hc_halo_field fields[MOST_FIELDS];
    int64_t stride[MOST_FIELDS][3], corner[MOST_FIELDS]; ///< where the lowest ghost is
    buffer buffers[MOST_FIELDS];
    hc_halo_array arrays[MOST_FIELDS];
    hc_halo *halo;
} painted;

/// A periodic grid with `width` ghosts all round, corners included.
hc_halo_grid periodic_grid(int dim, int64_t nx, int64_t ny, int64_t nz, int width);

/// The same, with a narrow box of that many `rows` for each rank, side by side.
hc_halo_grid columns(int rows);

/// With a `seed`, the fields get random types and layouts. Without, there is one of dense doubles.
painted new_painted(hc_halo_grid grid, uint64_t seed);
void free_painted(painted *p);

int cell_bytes(const hc_halo_field *field);
unsigned char colour(int field, int64_t cell, int byte, int round);

/// Gives the owned cells the colours of `round`, and all else a background.
void paint(const painted *p, int round);

/// Checks every byte against that, with or without the ghosts filled.
void check_paint(const painted *p, int round, bool filled);

/// Paints, exchanges and checks.
void run_round(const painted *p, int round);
