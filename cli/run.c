#include "run.h"

#include <stdio.h>

#include "interrupt.h"
#include "progress.h"
#include "results.h"

hc_options sim_options_of(const request *req)
{
    hc_options options = req->sim;
    if (req->resume) options.resume = req->run.output ? req->run.output : "";
    return options;
}

hc_run_options run_options_of(const request *req)
{
    hc_run_options options = req->run;
    options.is_interrupted = is_interrupted;
    options.loads = req->sim.loads;
    options.load_count = req->sim.load_count;
    return options;
}

hc_status run_model(const request *req, bool speaks, hc_error *err)
{
    hc_sim *sim;
    const hc_options options = sim_options_of(req);
    hc_status status = hc_sim_create(&options, &sim, err);
    if (status) return status;

    catch_interrupts(); // not sooner, as until now there was nothing to save
    progress_display display = {0};
    hc_run_options run_options = run_options_of(req);
    run_options.progress = speaks ? progress_show : NULL;
    run_options.user = &display;
    hc_run_result result;
    status = hc_run(sim, &run_options, &result, err);
    progress_end(&display);

    if (speaks && status) print_files(stderr, &result);
    if (speaks && !status) print_report(req->json ? stderr : stdout, sim, &result);
    if (speaks && !status && req->json) print_json(sim, &result);
    hc_run_result_free(&result);
    hc_sim_destroy(sim);
    return status;
}
