// The halocline command. Every rank reads the same words and makes the same calls; rank 0 speaks.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench_rows.h"
#include "inspect.h"
#include "launcher.h"
#include "models.h"
#include "request.h"
#include "run.h"
#include "say.h"
#include "sweep.h"
#include "vocabulary.h"
#include "words.h"

static hc_status bench(const request *req, bool speaks, hc_error *err)
{
    bool csv = req->csv;
    hc_bench_options bench_options = req->bench;
    bench_options.report = speaks ? print_outcome : NULL;
    bench_options.user = &csv;
    return hc_bench(&req->sim, &bench_options, err);
}

static hc_status describe(const request *req, bool speaks, hc_error *err)
{
    char *text = NULL;
    const hc_status status = req->command == CHECK ? hc_check(&req->sim, req->emit, &text, err)
                                                   : hc_describe_system(&text, err);
    if (speaks && !status) say(stdout, "%s", text);
    free(text);
    return status;
}

static bool needs_engine(const request *req)
{
    return !req->help && !req->version && req->command != MODELS && req->command != PLOT &&
           req->command != DIFF;
}

static hc_status perform(const request *req, bool speaks, hc_error *err)
{
    if (needs_engine(req) && req->sweep.count) return run_sweep(req, speaks, err);
    if (needs_engine(req))
        return (req->command == RUN     ? run_model
                : req->command == BENCH ? bench
                                        : describe)(req, speaks, err);
    if (!speaks) return HC_OK;
    if (req->help)
        print_help(req->command);
    else if (req->version)
        printf("halocline %s\n", hc_version());
    else if (req->command == PLOT)
        return plot_results(req, err);
    else if (req->command == DIFF)
        return diff_results(req, err);
    else if (!req->sim.model)
        print_models();
    else if (model_text(req->sim.model))
        fputs(model_text(req->sim.model), stdout);
    else
        return unknown_model(req->sim.model, err);
    return HC_OK;
}

static hc_status flush_output(hc_error *err)
{
    if (fflush(stdout) == 0 && !ferror(stdout)) return HC_OK;
    set_error(err, HC_FAILED, "cannot write to standard output: %s", strerror(errno));
    return HC_FAILED;
}

int main(int argc, char **argv)
{
    request req;
    hc_error err;
    hc_status status = request_parse(argc, argv, &req, &err);

    // Under a launcher even a usage error needs MPI: ending it holds the other ranks back until
    // rank 0 has spoken, whereas the first to exit with an error would have the job killed.
    const char *rank = launcher_rank();
    if (!rank) keep_mpi_local();
    bool speaks = true;
    if (rank || (!status && needs_engine(&req))) {
        if (hc_init(&err) == HC_OK)
            speaks = hc_world_rank() == 0;
        else if (!rank || strcmp(rank, "0") == 0)
            status = err.status;
        else // nothing can hold this rank back, so it leaves the failure to rank 0
            exit(EXIT_SUCCESS);
    }

    if (!status) status = perform(&req, speaks, &err);
    if (!status) status = flush_output(&err);
    if (status && speaks) say(stderr, "halocline: %s\n", err.message);
    hc_finalize();
    request_free(&req);
    return (int)status;
}
