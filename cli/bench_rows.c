#include "bench_rows.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "halocline/spelling.h"
#include "say.h"
#include "units.h"
#include "vocabulary.h"

static phrase split_of(const hc_timing *run, int dim)
{
    return shape((int64_t[]){run->split[0], run->split[1], run->split[2]}, dim);
}

static void print_run(const char *label, const hc_timing *run, int dim)
{
    printf("  %-10s %s cells, %s", label, shape(run->size, dim).text,
           counted(run->steps, "step").text);
}

static void print_heading(const hc_bench_summary *summary, const hc_timing *split_run)
{
    say(stdout, "%s %s on %s (%s)", summary->model, precision_name(summary->precision),
        backend_names[summary->backend], summary->device);
    if (summary->backend == HC_CPU) printf(", %s a rank", counted(summary->threads, "thread").text);
    printf(": %s scaling, best of %d\n", summary->weak ? "weak" : "strong", summary->repeats);
    print_run("one block", &summary->one_block, summary->dim);
    printf(", fuse %d\n", summary->one_block.fuse);
    print_run("split run", split_run, summary->dim);
    printf(", %s\n\n", counted(split_run->workers, "worker").text);
    puts("transport ranks blocks    split fuse overlap   one-block   split-run speed-up efficiency "
         "exchanging waiting  bits");
}

static void print_table_row(const hc_bench_summary *summary, const hc_bench_row *row)
{
    const hc_timing *run = &row->run;
    if (summary->row_count == 1) print_heading(summary, run);
    printf("%-9s %5d %6d %8s %4d %7s ", run->transport, run->ranks, run->blocks,
           split_of(run, summary->dim).text, run->fuse, run->overlap ? "yes" : "no");
    printf("%9.4g s %9.4g s %8.2f %9.1f%% %9.1f%% %6.1f%%  ", summary->one_block.seconds,
           run->seconds, row->speedup, 100 * row->efficiency, 100 * run->exchanging,
           100 * run->waiting);
    printf("%s%s\n", *row->difference ? "DIFFER in " : "same", row->difference);
}

// A file's name may hold commas, quotes and line breaks.
static void put_quoted(const char *text)
{
    putchar('"');
    if (strspn(text, "=+-@\t")) putchar('\''); // or a spreadsheet would take it for a formula
    while (*text) {
        const int length = (int)strcspn(text, "\""), quotes = text[length] == '"';
        say(stdout, "%.*s%s", length, text, quotes ? "\"\"" : "");
        text += length + quotes;
    }
    putchar('"');
}

static void put_csv_run(const hc_timing *run, int dim)
{
    printf(",%s,%" PRId64 ",%d,%s,%s", shape(run->size, dim).text, run->steps, run->fuse,
           hc_format_number(run->seconds).text,
           hc_format_number(run->cell_updates_per_second).text);
}

static void print_csv_row(const hc_bench_summary *summary, const hc_bench_row *row)
{
    if (summary->row_count == 1)
        puts("model,device,backend,precision,scaling,"
             "transport,ranks,threads,workers,blocks,split,overlap,"
             "size,steps,fuse,seconds,cell_updates_per_second,"
             "one_block_size,one_block_steps,one_block_fuse,one_block_seconds,"
             "one_block_cell_updates_per_second,"
             "speedup,efficiency,exchanging,waiting,same_bits,difference");
    const hc_timing *run = &row->run;
    put_quoted(summary->model);
    putchar(',');
    put_quoted(summary->device);
    printf(",%s,%s,%s", backend_names[summary->backend], precision_name(summary->precision),
           summary->weak ? "weak" : "strong");
    printf(",%s,%d,%d,%d,%d,%s,%s", run->transport, run->ranks, summary->threads, run->workers,
           run->blocks, split_of(run, summary->dim).text, run->overlap ? "true" : "false");
    put_csv_run(run, summary->dim);
    put_csv_run(&summary->one_block, summary->dim);
    printf(",%s,%s,%s,%s,%s,", hc_format_number(row->speedup).text,
           hc_format_number(row->efficiency).text, hc_format_number(run->exchanging).text,
           hc_format_number(run->waiting).text, *row->difference ? "false" : "true");
    put_quoted(row->difference);
    putchar('\n');
}

void print_outcome(const hc_bench_outcome *outcome, void *user)
{
    const bool *csv = user;
    if (outcome->row)
        (*csv ? print_csv_row : print_table_row)(outcome->summary, outcome->row);
    else
        say(stderr, "Skipped %s: %s\n", outcome->transport, outcome->reason);
    fflush(stdout); // the next row may be minutes away
}
