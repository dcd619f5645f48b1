// The index needs no escapes: snapshots are named by us.
#include "io/series.h"

static const char index_header[] = "{\n  \"file-series-version\": \"1.0\",\n  \"files\": [";
static const char index_footer[] = "\n  ]\n}\n";

static hc_status add_to_index(hc_journal *index, const char *name, double time, hc_error *err)
{
    hc_text entry = {0};
    hc_text_add(&entry, "%s\n    {\"name\": \"%s\", \"time\": %s}",
                index->length ? "," : index_header, name, hc_format_number(time).text);
    return hc_journal_add(index, &entry, err);
}

hc_status hc_series_add(hc_series *series, const char *folder, const char *name, double time,
                        const hc_grid_arrays *grid, hc_error *err)
{
    if (!series->index.footer)
        HC_TRY(hc_journal_create(&series->index, folder, HC_SERIES_NAME, index_footer, err));
    HC_TRY(add_to_index(&series->index, name, time, err));
    return hc_xdmf_add(&series->xdmf, folder, name, time, grid, err);
}

hc_status hc_series_close(hc_series *series, hc_error *err)
{
    const hc_status index = hc_journal_close(&series->index, err);
    const hc_status xdmf = hc_journal_close(&series->xdmf.journal, err);
    return xdmf ? xdmf : index;
}
