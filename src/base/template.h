// Filling in a kernel template.
#pragma once

#include "base/embedded.h"
#include "base/text.h"

/// Prints the section that a template asks for by name.
typedef void hc_section_printer(const void *context, const char *name, hc_text *text);

/// The template `name` as one self-contained source. A line `// $section` is replaced by that
/// section, indented alike, and a line `#include "file"` by that file, the first time.
hc_status hc_fill_template(const hc_embedded_file *templates, const char *name,
                           hc_section_printer *print, const void *context, char **source,
                           hc_error *err);
