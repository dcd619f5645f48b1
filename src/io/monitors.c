// Names are identifiers, so no cell needs quotes.
#include "io/monitors.h"

#include <inttypes.h>
#include <string.h>

#include "base/component.h"

hc_status hc_monitors_check_name(const char *name, hc_error *err)
{
    if (!strcmp(name, "step") || !strcmp(name, "time"))
        return hc_fail(err, HC_INVALID,
                       HC_MONITORS_NAME " has its own column '%s'; rename that monitor", name);
    return HC_OK;
}

void hc_monitors_add_names(hc_text *heading, const hc_quantity *monitors, int count)
{
    for (int m = 0; m < count; m++)
        for (int c = 0; c < monitors[m].components; c++)
            hc_text_add(heading, ",%s%s", monitors[m].name,
                        hc_component_suffix(&monitors[m], c).text);
}

hc_status hc_monitors_create(hc_journal *table, const char *folder, const hc_quantity *monitors,
                             int count, hc_error *err)
{
    HC_TRY(hc_journal_create(table, folder, HC_MONITORS_NAME, "", err));
    hc_text heading = {0};
    hc_text_add(&heading, "step,time");
    hc_monitors_add_names(&heading, monitors, count);
    hc_text_add(&heading, "\n");
    return hc_journal_add(table, &heading, err);
}

hc_status hc_monitors_add(hc_journal *table, const hc_quantity *monitors, int count,
                          const hc_sim_state *state, hc_error *err)
{
    hc_text row = {0};
    hc_text_add(&row, "%" PRId64 ",%s", state->step, hc_format_number(state->time).text);
    for (int m = 0, k = 0; m < count; m++)
        for (int c = 0; c < monitors[m].components; c++, k++)
            hc_text_add(&row, ",%s",
                        state->monitor_known[k] ? hc_format_number(state->monitors[k]).text : "");
    hc_text_add(&row, "\n");
    return hc_journal_add(table, &row, err);
}
