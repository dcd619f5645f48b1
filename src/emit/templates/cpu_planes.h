// The planes of a CPU's windows. A window gives up its oldest band when that has been read for the
// last time, and the next window to be written takes it, while it is still in the nearest cache.
#include "cell.h"

typedef struct {
    char *planes[ALL_PLANES + 1];
    int count;
} Spares;

// A window lists its planes from the newest to the oldest.
HC_ROW_FUNCTION void give_up_band(char *const *window, int planes, Spares *spares)
{
    for (int n = planes - BAND; n < planes; n++) spares->planes[spares->count++] = window[n];
}

HC_ROW_FUNCTION void take_band(char **window, int planes, Spares *spares)
{
    for (int n = planes - 1; n >= BAND; n--) window[n] = window[n - BAND];
    for (int n = 0; n < BAND; n++) window[n] = spares->planes[--spares->count];
}

HC_ROW_FUNCTION char *lay_out(char **window, int planes, char *unused, hc_i64 plane_bytes)
{
    for (int n = 0; n < planes; n++) window[n] = unused + n * plane_bytes;
    return unused + planes * plane_bytes;
}
