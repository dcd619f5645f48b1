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

// Cell by cell where they wrap, so that the grid may have any width.
METHOD Row<real> read_cells(const Args &args, const real *array, int first, int plane)
{
    const real *const cells = array + (hc_i64)HOME_PLANE(plane) * PLANE_PITCH;
    if (!(WRAPPED_AXES & 1)) return *(const Row<real> *)(cells + first);
    Row<real> row;
    FOR_CELLS row[x] = cells[HOME_COLUMN(first + x)];
    return row;
}

#define START_INPUT(array, idle, lag, below, above, back, front) \
    FOR_ROWS array##_window.newest().rows[r] =                   \
        read_cells(args, args.array, lane.x, NEAR_PLANE(lane.y + r, back, front))

#define LOOP(lag) FOR_ROWS
#define BEGIN_ROW [[maybe_unused]] const int row = 0, plane = PLANE_OF(r)
#define GATHERED (void)0

// A source's tests would double a short loop, so that is compiled with them and without.
#define EITHER_WAY \
    UNROLL for (int with_points = 0; with_points < 2; with_points++) if (with_points == holds_point)

extern "C" __global__ __launch_bounds__(32 * WARPS, GROUPS) void kernel(const Args args)
{
    extern __shared__ __align__(16) char shared[];
    [[maybe_unused]] int side = 0;
    hc_tile tile = args.frame.tiles[blockIdx.x];
    tile.y0 = tile.z0; // warps lie one above another along the grid's last axis
    tile.y1 = tile.z1;
    const Lane lane(tile, tile.x0);
    await_turn();
    // $totals
    // $windows
    bool holds_point = false;
    FOR_ROWS FOR_CELLS
    {
        BEGIN_ROW;
        // $points
    }
    holds_point = __any_sync(~0U, holds_point);
    // $loops
    // $finish
}
