#include "lang/data.h"

#include <math.h>

hc_error hc_describe_stray(const hc_data *data, int axis, double index)
{
    hc_error err;
    const bool is_fraction = isfinite(index) && index != floor(index);
    hc_error_set(&err, HC_INVALID, "index %s is %s axis %d of %s, whose shape is %s",
                 isnan(index) ? "NaN or infinity" : hc_format_number(index).text,
                 is_fraction ? "not a whole number, for" : "out of range for", axis, data->path,
                 hc_data_shape(data, 0).text);
    return err;
}
