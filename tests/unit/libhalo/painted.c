#include "painted.h"

#include <stdlib.h>

hc_halo_grid periodic_grid(int dim, int64_t nx, int64_t ny, int64_t nz, int width)
{
    return (hc_halo_grid){dim,
                          {nx, ny, nz},
                          {true, true, true},
                          {{width, width}, {width, width}, {width, width}},
                          .corners = true};
}

hc_halo_grid columns(int rows)
{
    hc_halo_grid grid = periodic_grid(2, 4 * ranks, rows, 1, 4);
    grid.split[0] = ranks;
    grid.split[1] = 1;
    return grid;
}

static int number_bytes(const hc_halo_field *field) { return (int[]){8, 4, 8, 4, 1}[field->type]; }

int cell_bytes(const hc_halo_field *field)
{
    return number_bytes(field) * (field->components ? field->components : 1);
}

static int width(const painted *p, int axis, int side)
{
    return axis < p->grid.dim ? p->grid.width[axis][side] : 0;
}

static int64_t span(const painted *p, int axis)
{
    if (p->box.lo[0] == p->box.hi[0]) return 0;
    return width(p, axis, 0) + p->box.hi[axis] - p->box.lo[axis] + width(p, axis, 1);
}

// Takes the axes in any order and direction, with or without gaps. Gives the array's size.
static size_t lay_out(painted *p, int f, uint64_t seed)
{
    const bool dense = !seed || !pick(&seed, 0, 3);
    const int first = dense ? 0 : pick(&seed, 0, 2), turn = dense ? 1 : pick(&seed, 1, 2);
    int64_t step = cell_bytes(&p->fields[f]), bytes = step;
    for (int i = 0; i < 3; i++) {
        const int axis = (first + i * turn) % 3;
        if (!dense && pick(&seed, 0, 1)) step += pick(&seed, 1, 5) * number_bytes(&p->fields[f]);
        const bool backwards = !dense && !pick(&seed, 0, 2);
        p->stride[f][axis] = backwards ? -step : step;
        if (!dense) p->fields[f].stride[axis] = p->stride[f][axis];
        if (backwards) p->corner[f] += (span(p, axis) - 1) * step;
        bytes += (span(p, axis) - 1) * step;
        step *= span(p, axis);
    }
    return span(p, 0) ? (size_t)bytes : 0;
}

painted new_painted(hc_halo_grid grid, uint64_t seed)
{
    painted p = {grid, .count = seed ? pick(&seed, 1, MOST_FIELDS) : 1};
    assert_ok(hc_halo_grid_box(context, &grid, rank, &p.box, &why), why);
    for (int f = 0; f < p.count; f++) {
        size_t skew = 0;
        if (seed) {
            p.fields[f].type = (hc_halo_type)pick(&seed, HC_HALO_F64, HC_HALO_BYTE);
            p.fields[f].components = pick(&seed, 0, p.fields[f].type == HC_HALO_BYTE ? 19 : 4);
            skew = (size_t)(pick(&seed, 0, 3) + rank) * (size_t)number_bytes(&p.fields[f]);
        }
        p.buffers[f] = new_buffer(lay_out(&p, f, seed ? mix(seed, (uint64_t)rank) : 0), skew);
        p.arrays[f] = p.buffers[f].array;
    }
    assert_ok(hc_halo_create_grid(context, &grid, p.fields, p.count, &p.halo, &why), why);
    for (int f = 0; f < p.count; f++)
        assert_int_equal(hc_halo_array_bytes(p.halo, f), p.arrays[f].bytes);
    return p;
}

void free_painted(painted *p)
{
    hc_halo_destroy(p->halo);
    for (int f = 0; f < p->count; f++) free_buffer(&p->buffers[f]);
}

unsigned char colour(int field, int64_t cell, int byte, int round)
{
    return (unsigned char)mix((uint64_t)cell,
                              (uint64_t)round << 16 | (uint64_t)(field << 8 | byte));
}

// The number of the cell whose colour belongs at `at`, or -1.
static int64_t source_of(const painted *p, const int64_t at[3], bool filled)
{
    int64_t cell = 0;
    int outside = 0;
    for (int axis = 2; axis >= 0; axis--) {
        if (axis >= p->grid.dim) continue;
        const int64_t size = p->grid.size[axis];
        const int64_t index = p->box.lo[axis] - width(p, axis, 0) + at[axis];
        outside += index < p->box.lo[axis] || index >= p->box.hi[axis];
        if (!p->grid.periodic[axis] && (index < 0 || index >= size)) return -1;
        cell = cell * size + (index % size + size) % size;
    }
    return outside <= (!filled ? 0 : p->grid.corners ? 3 : 1) ? cell : -1;
}

static void draw(const painted *p, int f, int round, bool filled, unsigned char *array)
{
    memset(array, 200 + rank, p->arrays[f].bytes);
    const int64_t nx = span(p, 0), ny = span(p, 1), *stride = p->stride[f];
    for (int64_t i = 0; i < nx * ny * span(p, 2); i++) {
        const int64_t at[] = {i % nx, i / nx % ny, i / nx / ny}, cell = source_of(p, at, filled);
        unsigned char *bytes =
            array + p->corner[f] + at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2];
        for (int b = 0; cell >= 0 && b < cell_bytes(&p->fields[f]); b++)
            bytes[b] = colour(f, cell, b, round);
    }
}

void paint(const painted *p, int round)
{
    for (int f = 0; f < p->count; f++) {
        draw(p, f, round, false, p->buffers[f].host);
        upload(&p->buffers[f]);
    }
}

void check_paint(const painted *p, int round, bool filled)
{
    for (int f = 0; f < p->count; f++) {
        unsigned char *expected = malloc(p->arrays[f].bytes + 1);
        if (!expected) abort();
        draw(p, f, round, filled, expected);
        download(&p->buffers[f]);
        assert_memory_equal(p->buffers[f].host, expected, p->arrays[f].bytes);
        free(expected);
    }
}

void run_round(const painted *p, int round)
{
    paint(p, round);
    assert_ok(hc_halo_exchange(p->halo, HC_HALO_FORWARD, p->arrays, stream, &why), why);
    check_paint(p, round, true);
}
