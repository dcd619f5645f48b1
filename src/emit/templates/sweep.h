// What the generated statements for a mesh use, on any processor.
//
// A thread holds LANES cells of a slice, from `first` on. A value of cells that a later loop reads
// is kept for each of them. In a sweep, lane x is at its cell's side `row + x` if it is live.
#include "base/kernel_mesh.h"

typedef float f32;
typedef double f64;

typedef struct {
    hc_mesh_frame frame;
    // $arguments
} Args;

#define UNIFORM(type, name, position) \
    const type name = to_##type(args.frame.uniforms ? args.frame.uniforms[position] : args.name)
#define to_f32 hc_narrow
#define to_f64(value) (value)

#define KEEP(type, name) type name[LANES] = {0}
#define CELL(array) args.array[first + x]
#define STORE_CELL(array, value) args.array[first + x] = (value)

// Beyond a wall lies the cell's own mirror image.
HC_INLINE int cell_across(int neighbour, int cell)
{
    return HAS_WALLS && neighbour < 0 ? cell : neighbour;
}

#define WALL(from, to) ((unsigned)(~NEIGHBOUR - (from)) < (unsigned)((to) - (from)))

// Adding minus zero changes nothing, not even the sign of a zero.
#define ADD_SIDE(type, name, term) name[x] += hc_select_##type(is_live, term, (type)-0.0)
#define STORE_SIDE(array, value) \
    if (is_live) args.array[row + x] = (value)

#define MINUS_INFINITY hc_from_bits_f64(0xfff0000000000000ULL)
