// Messages that point at a line: as a status, and together with the call that led there.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "lang/model.h"

static hc_status describe(hc_arena *scratch, hc_error *err, hc_place place, const char *message)
{
    HC_CATCH(scratch, err);
    hc_raise_at(scratch, place, "%s", message);
}

hc_status hc_fail_at(hc_error *err, hc_status status, hc_place place, const char *format, ...)
{
    char message[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);

    hc_arena scratch = {0};
    describe(&scratch, err, place, message);
    hc_arena_free(&scratch);
    return err->status = status;
}

void hc_mention_caller(hc_error *err, hc_place caller)
{
    if (!caller.source) return;
    hc_error note;
    hc_fail_at(&note, err->status, caller, "called from here");
    const size_t used = strlen(err->message), room = sizeof err->message - used;
    if (strlen(note.message) + 1 >= room) return;
    err->message[used] = '\n';
    memcpy(err->message + used + 1, note.message, strlen(note.message) + 1);
}

void hc_refuse(const hc_graph *graph, hc_place place, const char *format, ...)
{
    hc_error err;
    va_list args;
    va_start(args, format);
    vsnprintf(err.message, sizeof err.message, format, args);
    va_end(args);

    hc_fail_at(&err, HC_INVALID, place, "%s", err.message);
    if (place.source != graph->caller.source) hc_mention_caller(&err, graph->caller);
    hc_raise(graph->arena, HC_INVALID, "%s", err.message);
}
