#include "base/template.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILES = 16 };

typedef struct {
    const hc_embedded_file *templates;
    hc_section_printer *print;
    const void *context;
    hc_text source;
    const char *included[MAX_FILES];
    int included_count;
} filler;

static void expand(filler *f, const char *text, int indent);

static void include(filler *f, const char *name)
{
    const char *folder = "base/";
    const char *text = strncmp(name, folder, strlen(folder))
                           ? hc_embedded_text(f->templates, name)
                           : hc_embedded_text(hc_kernel_headers, name + strlen(folder));
    for (int k = 0; k < f->included_count; k++)
        if (f->included[k] == text) return;
    f->included[f->included_count++] = text;
    expand(f, text, 0);
}

static void insert_section(filler *f, const char *name, int indent)
{
    hc_text section = {0};
    f->print(f->context, name, &section);
    f->source.failed |= section.failed;
    if (section.bytes) expand(f, section.bytes, indent);
    free(section.bytes);
}

static void expand(filler *f, const char *text, int indent)
{
    while (*text) {
        const int length = (int)strcspn(text, "\n"), blanks = (int)strspn(text, " ");
        char start[80], name[64];
        snprintf(start, sizeof start, "%.*s", length - blanks, text + blanks);
        if (sscanf(start, "#include \"%63[^\"]", name) == 1)
            include(f, name);
        else if (sscanf(start, "// $%63s", name) == 1)
            insert_section(f, name, blanks);
        else if (strcmp(start, "#pragma once") != 0)
            hc_text_add(&f->source, "%*s%.*s\n", length ? indent : 0, "", length, text);
        text += length + (text[length] != '\0');
    }
}

hc_status hc_fill_template(const hc_embedded_file *templates, const char *name,
                           hc_section_printer *print, const void *context, char **source,
                           hc_error *err)
{
    filler f = {.templates = templates, .print = print, .context = context};
    include(&f, name);
    return hc_text_finish(&f.source, source, err);
}
