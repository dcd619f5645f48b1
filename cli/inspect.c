#include "inspect.h"

#include <stdlib.h>
#include <unistd.h>

#include "json_writer.h"
#include "say.h"
#include "units.h"
#include "words.h"

static const char *const side_names[] = {"A", "B"};

hc_status plot_results(const request *req, hc_error *err)
{
    char *written;
    const hc_status status = hc_plot(&req->plot, &written, err);
    if (!status && isatty(STDOUT_FILENO)) hc_make_printable(written); // a script needs it as it is
    if (!status) printf("%s%s\n", written, req->plot.frames ? "/" HC_FRAME_PATTERN : "");
    free(written);
    return status;
}

static void print_numbers(const hc_difference *field)
{
    const bool is_finite = !field->not_finite[0] && !field->not_finite[1];
    printf("%10.3g %10.3g %10.3g  %s", field->largest, field->rms, field->scale,
           !field->passes ? "DIFFERS"
           : field->rank  ? "within"
                          : "same");
    for (int d = 0; d < field->rank; d++) printf("%s%" PRId64, d ? ", " : " at [", field->index[d]);
    if (field->rank)
        printf("]: %s and %s", hc_format_number(field->values[0]).text,
               hc_format_number(field->values[1]).text);
    if (!is_finite)
        printf("; NaN or infinite: %" PRId64 " in A, %" PRId64 " in B", field->not_finite[0],
               field->not_finite[1]);
}

static void print_table(const hc_diff_result *result)
{
    for (int side = 0; side < 2; side++) {
        say(stdout, "%s: %s, step %" PRId64, side_names[side], result->paths[side],
            result->steps[side]);
        if (!isnan(result->times[side]))
            printf(", t = %s", hc_format_number(result->times[side]).text);
        putchar('\n');
    }
    size_t width = 0;
    for (int f = 0; f < result->field_count; f++)
        if (strlen(result->fields[f].name) > width) width = strlen(result->fields[f].name);
    printf("%*s %10s %10s %10s\n", (int)width, "", "largest", "rms", "scale");
    for (int f = 0; f < result->field_count; f++) {
        const hc_difference *field = &result->fields[f];
        say(stdout, "%-*s ", (int)width, field->name);
        if (field->present[0] && field->present[1])
            print_numbers(field);
        else
            printf("%10s %10s %10s  ONLY IN %s", "-", "-", "-", side_names[field->present[1]]);
        putchar('\n');
    }
}

static void put_field(object *fields, const hc_difference *field)
{
    object entry = open_object(fields, field->name);
    literal(&entry, "passes", field->passes ? "true" : "false");
    if (field->present[0] && field->present[1]) {
        real(&entry, "largest", field->largest);
        real(&entry, "rms", field->rms);
        real(&entry, "scale", field->scale);
        integers(&entry, "index", field->index, field->rank);
        reals(&entry, "values", field->values, field->rank ? 2 : 0);
        integers(&entry, "not_finite", field->not_finite, 2);
    } else {
        string(&entry, "only_in", field->present[0] ? "a" : "b");
    }
    close_object(&entry);
}

static void print_object(const hc_diff_result *result)
{
    object top = open_object(NULL, NULL);
    literal(&top, "passes", result->passes ? "true" : "false");
    for (int side = 0; side < 2; side++) {
        object file = open_object(&top, side ? "b" : "a");
        string(&file, "path", result->paths[side]);
        integer(&file, "step", result->steps[side]);
        real(&file, "time", result->times[side]);
        close_object(&file);
    }
    literal(&top, "steps_differ", result->steps_differ ? "true" : "false");
    object fields = open_object(&top, "fields");
    for (int f = 0; f < result->field_count; f++) put_field(&fields, &result->fields[f]);
    close_object(&fields);
    close_object(&top);
    putchar('\n');
}

static hc_status fail_comparison(const hc_diff_result *result, bool any_step, hc_error *err)
{
    int failed = 0;
    for (int f = 0; f < result->field_count; f++) failed += !result->fields[f].passes;
    if (result->steps_differ && !any_step)
        set_error(err, HC_FAILED, "the steps differ, which only --any-step allows");
    else
        set_error(err, HC_FAILED, "the results differ in %d of %s", failed,
                  counted(result->field_count, "array").text);
    return HC_FAILED;
}

hc_status diff_results(const request *req, hc_error *err)
{
    hc_diff_result result;
    hc_status status = hc_diff(&req->diff, &result, err);
    if (!status) (req->json ? print_object : print_table)(&result);
    if (!status && !result.passes) {
        fflush(stdout); // ahead of the message
        status = fail_comparison(&result, req->diff.any_step, err);
    }
    hc_diff_result_free(&result);
    return status;
}
