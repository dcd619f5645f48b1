// What the command line asks for. Reading it needs no MPI and prints nothing.
#pragma once

#include "halocline/halocline.h"

typedef enum { NO_COMMAND, RUN, CHECK, BENCH, PLOT, DIFF, INFO, MODELS, COMMAND_COUNT } command_id;

typedef struct {
    command_id command;
    bool help, version, emit, json, csv, resume;
    hc_options sim; ///< `model` is also the name given to `models`
    hc_run_options run;
    hc_sweep sweep; ///< its `count` is 0 if there is none
    hc_bench_options bench;
    hc_plot_options plot;
    hc_diff_options diff;
    const char **fields;  ///< those of `diff`
    hc_setting *settings; ///< those of `sim`; each `name` owns the text of its entry
    hc_load *loads;       ///< likewise, with `field`
} request;

/// Borrows `argv`. Even after a failure, the caller passes `req` to request_free().
hc_status request_parse(int argc, char **argv, request *req, hc_error *err);

void request_free(request *req);
