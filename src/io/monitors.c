// Names are identifiers, so no cell needs quotes.
#include "io/monitors.h"

#include <inttypes.h>
#include <string.h>

hc_status hc_monitors_check_names(const char *const *names, int count, hc_error *err)
{
    for (int m = 0; m < count; m++)
        if (!strcmp(names[m], "step") || !strcmp(names[m], "time"))
            return hc_fail(err, HC_INVALID,
                           HC_MONITORS_NAME " has its own column '%s'; rename that monitor",
                           names[m]);
    return HC_OK;
}

hc_status hc_monitors_create(hc_journal *table, const char *folder, const char *const *names,
                             int count, hc_error *err)
{
    HC_TRY(hc_journal_create(table, folder, HC_MONITORS_NAME, "", err));
    hc_text heading = {0};
    hc_text_add(&heading, "step,time");
    for (int m = 0; m < count; m++) hc_text_add(&heading, ",%s", names[m]);
    hc_text_add(&heading, "\n");
    return hc_journal_add(table, &heading, err);
}

hc_status hc_monitors_add(hc_journal *table, int64_t step, double time, const double *values,
                          const bool *known, int count, hc_error *err)
{
    hc_text row = {0};
    hc_text_add(&row, "%" PRId64 ",%s", step, hc_format_number(time).text);
    for (int m = 0; m < count; m++)
        hc_text_add(&row, ",%s", known[m] ? hc_format_number(values[m]).text : "");
    hc_text_add(&row, "\n");
    return hc_journal_add(table, &row, err);
}
