// A patch on a GPU, for a 2D grid so small that strips would be mostly overlap. A thread block
// holds its whole tile in registers, and takes it through one loop after another. Each lane has
// LANE_ROWS rows of LANE_CELLS columns. Its neighbours in x come by shuffle, and those in y through
// shared memory. The patch's margins go stale a step at a time, and other patches cover them.

// $settings
#include "gpu_loop.cu"

struct Args {
    hc_frame frame;
    // $arguments
};

enum { NEAR = 7 };

#define PLANE_OF(r) NEAR_PLANE(lane.y + (r), MARGIN_Y, MARGIN_Y)

// A block that is the whole grid finds its ghosts among its own cells, and needs no exchange.
METHOD Row<real> read_cells(const Args &args, const real *array, int first, int plane)
{
    if (WRAPS_READS) plane = wrapped(plane, args.frame.size[1], WRAPS_Y);
    const real *const cells = array + (hc_i64)plane * PLANE_PITCH;
    if (!(WRAPS_READS && WRAPS_X)) return *(const Row<real> *)(cells + first);
    Row<real> row;
    FOR_CELLS row[x] = cells[wrapped(first + x, args.frame.size[0], WRAPS_X)];
    return row;
}

#define START_INPUT(array, idle, lag, below, above, back, front) \
    FOR_ROWS array##_window.newest().rows[r] =                   \
        read_cells(args, args.array, lane.x, NEAR_PLANE(lane.y + r, back, front))

#define LOOP(lag) FOR_ROWS
#define BEGIN_ROW [[maybe_unused]] const int row = 0, plane = PLANE_OF(r)
#define GATHERED (void)0

extern "C" __global__ __launch_bounds__(32 * WARPS, GROUPS) void kernel(const Args args)
{
    extern __shared__ __align__(16) char shared[];
    [[maybe_unused]] int side = 0;
    hc_tile tile = args.frame.tiles[blockIdx.x];
    tile.y0 = tile.z0; // warps lie one above another along the grid's last axis
    tile.y1 = tile.z1;
    const Lane lane(tile, tile.x0);
    // $totals
    // $windows
    // $loops
    // $finish
}
