#include "device/backend.h"

#include <stdlib.h>
#include <string.h>

enum { LOG_BYTES_SHOWN = 1500 };

hc_status hc_fail_compiling(hc_error *err, const char *compiler, const char *log)
{
    const char *first_error = strstr(log, "error:");
    if (first_error && first_error - log > LOG_BYTES_SHOWN / 2) { // warnings would hide it
        const char *line = first_error;
        while (line > log && line[-1] != '\n') line--;
        log = line;
    }
    int shown = (int)strnlen(log, LOG_BYTES_SHOWN);
    const char *last_break = memrchr(log, '\n', (size_t)shown);
    if (log[shown] && last_break) shown = (int)(last_break - log);
    while (shown && log[shown - 1] == '\n') shown--;
    return hc_fail(err, HC_FAILED, "%s could not compile a kernel%s%.*s", compiler,
                   shown ? ":\n" : ", and gave no reason", shown, log);
}

hc_status hc_gather_records(hc_comm *comm, hc_comm *group, hc_status status, const void *mine,
                            size_t bytes, void **all, hc_error *err)
{
    void *records = calloc((size_t)hc_comm_size(group), bytes);
    if (!status && !records) status = hc_fail_memory(err);
    if ((status = hc_comm_agree(comm, status, err))) {
        free(records);
        return status;
    }
    hc_comm_gather_all(group, mine, records, bytes);
    *all = records;
    return HC_OK;
}
