#include "units.h"

#include <inttypes.h>
#include <stdio.h>

phrase with_prefix(double amount, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", NULL};
    const char *const *prefix = prefixes;
    for (; amount >= 999.5 && prefix[1]; prefix++) amount /= 1000;
    phrase out;
    snprintf(out.text, sizeof out.text, "%.3g %s%s", amount, *prefix, unit);
    return out;
}

phrase duration(double seconds)
{
    const double minutes = seconds / 60, hours = minutes / 60;
    phrase out;
    if (seconds < 0.9995)
        snprintf(out.text, sizeof out.text, "%.3g ms", 1000 * seconds);
    else if (minutes < 1)
        snprintf(out.text, sizeof out.text, "%.1f s", seconds);
    else if (hours < 1)
        snprintf(out.text, sizeof out.text, "%d min %02d s", (int)minutes, (int)seconds % 60);
    else if (hours < 48)
        snprintf(out.text, sizeof out.text, "%d h %02d min", (int)hours, (int)minutes % 60);
    else
        snprintf(out.text, sizeof out.text, "%.0f days", hours / 24);
    return out;
}

phrase counted(int64_t count, const char *noun)
{
    phrase out;
    snprintf(out.text, sizeof out.text, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
    return out;
}

phrase shape(const int64_t extents[3], int dim)
{
    phrase out = {""};
    size_t used = 0;
    for (int axis = 0; axis < dim; axis++)
        used += (size_t)snprintf(out.text + used, sizeof out.text - used, "%s%" PRId64,
                                 axis ? "x" : "", extents[axis]);
    return out;
}
