// The command line is read strictly: nothing in it is guessed at, overridden or ignored.
#include "request.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "models.h"
#include "vocabulary.h"
#include "words.h"

// Steps travel as doubles, which count exactly this far. The library may set lower limits.
static const int64_t MOST_STEPS = 1000000000000000;
static const int64_t MOST_CELLS = 2000000000;
static const int64_t MOST_PARTS = 1000000; // threads, blocks on an axis, steps in a pass, repeats

typedef struct {
    request *req;
    const char *given[OPTION_COUNT]; // the value of each option so far; "" for a switch
    hc_error *err;
} parser;

static hc_status out_of_memory(hc_error *err)
{
    set_error(err, HC_FAILED, "out of memory");
    return HC_FAILED;
}

// A copy of NAME=VALUE, cut in two at the first equals sign.
static hc_status read_pair(option_id option, const char *text, char **name, char **value,
                           hc_error *err)
{
    const size_t length = strcspn(text, "=");
    if (length == 0 || !text[length] || (option == OPT_LOAD && !text[length + 1]))
        return wrong_usage(err, "--%s needs %s, not '%s'", options[option].name,
                           options[option].value, text);
    if (!(*name = strdup(text))) return out_of_memory(err);
    (*name)[length] = '\0';
    *value = *name + length + 1;
    return HC_OK;
}

static const char *setting(const request *req, const char *name)
{
    for (int s = 0; s < req->sim.setting_count; s++)
        if (strcmp(req->settings[s].name, name) == 0) return req->settings[s].value;
    return NULL;
}

static hc_status add_setting(request *req, const char *text, hc_error *err)
{
    char *name, *value;
    hc_status status = read_pair(OPT_SET, text, &name, &value, err);
    if (status) return status;
    const char *earlier = setting(req, name);
    if (!earlier) {
        req->settings[req->sim.setting_count++] = (hc_setting){name, value};
        return HC_OK;
    }
    if (strcmp(earlier, value) != 0)
        status = wrong_usage(err, "%s is set twice, to '%s' and to '%s'", name, earlier, value);
    free(name);
    return status;
}

// --steps, --until and --report set the parameters of those names.
static hc_status add_option_as_setting(request *req, option_value value, hc_error *err)
{
    char *text;
    if (asprintf(&text, "%s=%s", value.option, value.text) < 0) return out_of_memory(err);
    const hc_status status = add_setting(req, text, err);
    free(text);
    return status;
}

static hc_status add_load(request *req, const char *text, hc_error *err)
{
    char *field, *path;
    const hc_status status = read_pair(OPT_LOAD, text, &field, &path, err);
    if (status) return status;
    const char *dataset = hc_cut_off_dataset(path);
    req->loads[req->sim.load_count++] = (hc_load){field, path, dataset};
    if (dataset && !*dataset)
        return wrong_usage(err, "--load %s needs the name of a dataset after the colon", text);
    for (int l = 0; l < req->sim.load_count - 1; l++)
        if (strcmp(req->loads[l].field, field) == 0)
            return wrong_usage(err, "the field %s is loaded twice", field);
    return HC_OK;
}

static hc_status read_parts(option_value value, int *parts, hc_error *err)
{
    int64_t count = 0;
    const hc_status status = read_count(value, 1, MOST_PARTS, &count, err);
    *parts = (int)count;
    return status;
}

static hc_status read_transport(option_value value, const char **transport, hc_error *err)
{
    enum { MOST_CHOICES = 16 };
    const char *choices[MOST_CHOICES + 1] = {"auto"};
    for (int c = 1; c < MOST_CHOICES && choices[c - 1]; c++) choices[c] = hc_transport_name(c - 1);
    int choice = 0;
    const hc_status status = read_choice(value, choices, &choice, err);
    *transport = choices[choice];
    return status;
}

static hc_status apply_option(request *req, option_id option, const char *text, hc_error *err)
{
    const option_value value = {options[option].name, text};
    int64_t numbers[3] = {0};
    int choice = 0;
    hc_status status = HC_OK;
    switch (option) {
    case OPT_SIZE: return read_shape(value, MOST_CELLS, req->sim.size, err);
    case OPT_MESH: req->sim.mesh = text; break;
    case OPT_STEPS:
    case OPT_REPORT:
        status = read_count(value, option == OPT_STEPS ? 0 : 1, MOST_STEPS, numbers, err);
        return status ? status : add_option_as_setting(req, value, err);
    case OPT_UNTIL:
        status = read_amount(value, "time", &(double){0}, err);
        return status ? status : add_option_as_setting(req, value, err);
    case OPT_SET: return add_setting(req, text, err);
    case OPT_PRECISION:
        status = read_choice(value, precision_names, &choice, err);
        req->sim.precision = choice ? HC_F64 : HC_F32;
        break;
    case OPT_LOAD: return add_load(req, text, err);
    case OPT_BACKEND:
        status = read_choice(value, backend_names, &choice, err);
        req->sim.backend = (hc_backend)choice;
        break;
    case OPT_THREADS: return read_parts(value, &req->sim.threads, err);
    case OPT_SPLIT:
        status = read_shape(value, MOST_PARTS, numbers, err);
        for (int axis = 0; axis < 3; axis++) req->sim.split[axis] = (int)numbers[axis];
        break;
    case OPT_FUSE:
        return strcmp(text, "auto") == 0 ? HC_OK : read_parts(value, &req->sim.fuse, err);
    case OPT_TRANSPORT: return read_transport(value, &req->sim.transport, err);
    case OPT_NO_OVERLAP: req->sim.no_overlap = true; break;
    case OPT_SWEEP: return req->sweep.count ? HC_OK : hc_sweep_parse(text, &req->sweep, err);
    case OPT_OUTPUT: req->run.output = text; break;
    case OPT_NO_OUTPUT: req->run.no_output = true; break;
    case OPT_EVERY:
        status = read_count(value, 1, MOST_STEPS, &req->run.every, err);
        if (status && fmod(strtod(text, NULL), 1) > 0)
            return wrong_usage(err, "--every counts steps; for a time, give --every-time %s", text);
        break;
    case OPT_EVERY_TIME:
        status = read_amount(value, "time", &req->run.every_time, err);
        if (!status && req->run.every_time <= 0)
            return wrong_usage(err, "--every-time needs a time above 0, not '%s'", text);
        break;
    case OPT_RESUME: req->resume = true; break;
    case OPT_OVERWRITE: req->run.overwrite = true; break;
    case OPT_JSON: req->json = req->run.checksums = true; break;
    case OPT_EMIT: req->emit = true; break;
    case OPT_WEAK: req->bench.weak = true; break;
    case OPT_REPEATS: return read_parts(value, &req->bench.repeats, err);
    case OPT_CSV: req->csv = true; break;
    case OPT_PLOT_FIELD: req->plot.field = text; break;
    case OPT_PROBE: req->plot.probe = text; break;
    case OPT_SLICE: return read_slice(value, &req->plot, err);
    case OPT_RANGE: return read_range(value, &req->plot, err);
    case OPT_FRAMES: req->plot.frames = true; break;
    case OPT_PLOT_OUTPUT: req->plot.output = text; break;
    case OPT_PLOT_OVERWRITE: req->plot.overwrite = true; break;
    case OPT_DIFF_FIELD: req->fields[req->diff.field_count++] = text; break;
    case OPT_ATOL: return read_amount(value, "tolerance", &req->diff.absolute, err);
    case OPT_RTOL: return read_amount(value, "tolerance", &req->diff.relative, err);
    case OPT_ANY_STEP: req->diff.any_step = true; break;
    case OPT_DIFF_JSON: req->json = true; break;
    case OPT_HELP: req->help = true; break;
    case OPT_VERSION: req->version = true; break;
    case OPTION_COUNT: break;
    }
    return status;
}

static hc_status unknown_option(const parser *p, const char *word)
{
    const int length = (int)strcspn(word, "="), dashes = word[1] == '-' ? 2 : 1;
    char name[32];
    snprintf(name, sizeof name, "%.*s", length - dashes, word + dashes);
    hc_suggestion search = {.wanted = name};
    for (option_id o = 0; o < OPTION_COUNT; o++)
        if (command_takes(p->req->command, o)) hc_suggestion_offer(&search, options[o].name);
    if (search.best)
        return wrong_usage(p->err, "unknown option '%.*s'; did you mean --%s?", length, word,
                           search.best);
    const command_id command = p->req->command;
    return wrong_usage(p->err, "unknown option '%.*s'; see 'halocline %s%s--help'", length, word,
                       command ? commands[command].name : "", command ? " " : "");
}

// The option that `word` spells in full, or OPTION_COUNT. getopt_long() takes abbreviations too,
// but a script that used one would break when an option was added.
static option_id find_option(command_id command, const char *word)
{
    if (strcmp(word, "-h") == 0) return OPT_HELP;
    if (word[1] != '-') return OPTION_COUNT;
    const size_t length = strcspn(word + 2, "=");
    option_id found = OPTION_COUNT;
    for (option_id o = 0; o < OPTION_COUNT; o++) {
        if (strncmp(word + 2, options[o].name, length) != 0 || options[o].name[length]) continue;
        if (command_takes(command, o)) return o;
        found = o;
    }
    return found;
}

static hc_status take_option(parser *p, const char *word, const char *value)
{
    const option_id option = find_option(p->req->command, word);
    if (option == OPTION_COUNT) return unknown_option(p, word);
    const option_spec *spec = &options[option];
    const command_id command = p->req->command;
    if (command == NO_COMMAND && !command_takes(command, option))
        return wrong_usage(p->err, "--%s must follow a command, as in 'halocline run MODEL'",
                           spec->name);
    if (!command_takes(command, option))
        return wrong_usage(p->err, "'halocline %s' does not take --%s", commands[command].name,
                           spec->name);

    const bool joined = strchr(word, '=');
    if (!spec->value && joined) return wrong_usage(p->err, "--%s takes no value", spec->name);
    if (spec->value && (!*value || (!joined && strncmp(value, "--", 2) == 0)))
        return wrong_usage(p->err, "--%s needs a value: %s", spec->name, spec->value);

    const char *earlier = p->given[option];
    const bool repeats = option == OPT_SET || option == OPT_LOAD || option == OPT_DIFF_FIELD;
    if (earlier && strcmp(earlier, value) != 0 && !repeats)
        return wrong_usage(p->err, "--%s is given twice, as '%s' and as '%s'", spec->name, earlier,
                           value);
    p->given[option] = value;
    return apply_option(p->req, option, value, p->err);
}

static hc_status take_command(request *req, const char *word, hc_error *err)
{
    if (strcmp(word, "help") == 0) {
        req->help = true;
        return HC_OK;
    }
    hc_suggestion search = {.wanted = word};
    for (command_id c = RUN; c < COMMAND_COUNT; c++) {
        if (strcmp(word, commands[c].name) == 0) {
            req->command = c;
            return HC_OK;
        }
        hc_suggestion_offer(&search, commands[c].name);
    }
    if (model_text(word) || access(word, F_OK) == 0)
        return wrong_usage(err, "unknown command '%s'; did you mean 'halocline run %s'?", word,
                           word);
    if (search.best)
        return wrong_usage(err, "unknown command '%s'; did you mean %s?", word, search.best);
    return wrong_usage(err, "unknown command '%s'; see 'halocline --help'", word);
}

// Where the command's next argument goes. It is taken, or NULL, if there are to be no more.
static const char **next_argument(request *req)
{
    switch (req->command) {
    case INFO: return NULL;
    case PLOT: return &req->plot.path;
    case DIFF: return &req->diff.paths[req->diff.paths[0] != NULL];
    default: return &req->sim.model;
    }
}

// Word processors make an en dash or an em dash of an option's two hyphens.
static bool is_typeset_option(const char *word)
{
    unsigned code;
    return hc_decode_utf8(word, &code) && (code == 0x2013 || code == 0x2014) &&
           access(word, F_OK) != 0;
}

static hc_status take_argument(request *req, const char *word, hc_error *err)
{
    if (is_typeset_option(word))
        return wrong_usage(err, "'%s' begins with a typographic dash; an option begins with '--'",
                           word);
    if (req->command == NO_COMMAND) return take_command(req, word, err);
    const command_spec *spec = &commands[req->command];
    const char **argument = next_argument(req);
    if (!argument || *argument)
        return wrong_usage(err, "unexpected argument '%s'; the usage is 'halocline %s%s'", word,
                           spec->name, spec->arguments);
    *argument = word;
    return HC_OK;
}

static hc_status take_words(parser *p, int argc, char **argv)
{
    enum { ARGUMENT = 1 };
    struct option table[OPTION_COUNT + 1] = {{0}};
    for (option_id o = 0; o < OPTION_COUNT; o++)
        table[o] = (struct option){.name = options[o].name, .has_arg = options[o].value != NULL};

    // "-" keeps the words in their order, and ":" leaves the messages to us.
    hc_status status = HC_OK;
    while (!status && optind < argc) {
        const char *word = argv[optind];
        optarg = NULL;
        const int found = getopt_long(argc, argv, "-:h", table, NULL);
        if (found == -1) break;
        status = found == ARGUMENT ? take_argument(p->req, word, p->err)
                                   : take_option(p, word, optarg ? optarg : "");
    }
    for (; !status && optind < argc; optind++) status = take_argument(p->req, argv[optind], p->err);
    return status;
}

static bool is_given(const request *req, const char *param)
{
    return setting(req, param) || (req->sweep.count && strcmp(req->sweep.name, param) == 0);
}

static hc_status check_whole(const parser *p)
{
    const request *req = p->req;
    if (req->command == NO_COMMAND)
        return wrong_usage(p->err, "a command is needed, as in 'halocline run MODEL'; "
                                   "see 'halocline --help'");
    const bool needs_model = req->command == RUN || req->command == CHECK || req->command == BENCH;
    if (needs_model && (!req->sim.model || !*req->sim.model))
        return wrong_usage(p->err,
                           "'halocline %s' needs a model: a .halo file, or a name from "
                           "'halocline models'",
                           commands[req->command].name);
    if (req->command == PLOT && !req->plot.path)
        return wrong_usage(p->err, "'halocline plot' needs a run's folder, a snapshot or probes");
    if (req->command == DIFF && !req->diff.paths[1])
        return wrong_usage(p->err, "'halocline diff' needs two runs' folders, snapshots or probes");
    if (req->sweep.count && setting(req, req->sweep.name))
        return wrong_usage(p->err, "%s is both set and swept; choose one", req->sweep.name);
    if (is_given(req, "steps") && is_given(req, "until"))
        return wrong_usage(p->err, "--steps and --until both give the run's length; choose one");

    static const option_id writing[] = {OPT_OUTPUT, OPT_EVERY, OPT_EVERY_TIME, OPT_RESUME,
                                        OPT_OVERWRITE};
    for (size_t w = 0; w < sizeof writing / sizeof *writing; w++)
        if (req->run.no_output && p->given[writing[w]])
            return wrong_usage(p->err, "--no-output cannot be combined with --%s",
                               options[writing[w]].name);
    if (req->run.overwrite && req->resume)
        return wrong_usage(p->err,
                           "--resume keeps a run's files and --overwrite removes them; choose one");
    if (req->run.overwrite && !req->run.output)
        return wrong_usage(p->err, "--overwrite needs --output, to name the folder");
    if (req->plot.overwrite && !req->plot.output)
        return wrong_usage(p->err, "--overwrite needs --output, to name what it replaces");
    return HC_OK;
}

hc_status request_parse(int argc, char **argv, request *req, hc_error *err)
{
    *req = (request){0};
    req->sim.settings = req->settings = calloc((size_t)argc, sizeof *req->settings);
    req->sim.loads = req->loads = calloc((size_t)argc, sizeof *req->loads);
    req->diff.fields = req->fields = calloc((size_t)argc, sizeof *req->fields);
    if (!req->settings || !req->loads || !req->fields) return out_of_memory(err);

    parser p = {.req = req, .err = err};
    const hc_status status = take_words(&p, argc, argv);
    return status || req->help || req->version ? status : check_whole(&p);
}

void request_free(request *req)
{
    for (int s = 0; s < req->sim.setting_count; s++) free((char *)req->settings[s].name);
    for (int l = 0; l < req->sim.load_count; l++) free((char *)req->loads[l].field);
    free(req->settings);
    free(req->loads);
    free(req->fields);
    hc_sweep_free(&req->sweep);
}
