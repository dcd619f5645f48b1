// The cells of a mesh, for output.
#include "sim/contents.h"

hc_status hc_sim_draw_cells(hc_sim *sim, hc_error *err)
{
    (void)sim, (void)err;
    return HC_OK;
}
