// Text to tokens, one at a time, so that the first mistake in a file is the one reported.
#pragma once

#include <stdbool.h>

#include "lang/source.h"

typedef enum {
    HC_TOKEN_END,
    HC_TOKEN_NEWLINE, ///< only where a statement could end
    HC_TOKEN_NUMBER,
    HC_TOKEN_STRING,
    HC_TOKEN_NAME,   ///< most keywords too: the parser knows them by where they stand
    HC_TOKEN_SYMBOL, ///< punctuation, operators, and the reserved words of expressions
} hc_token_kind;

typedef struct {
    hc_token_kind kind;
    hc_place place;
    const char *text; ///< as written, but a string's is without its quotes
    double number;
} hc_token;

/// Set `arena` and `place.source`, and leave the rest zero. A copy can be used to look ahead.
typedef struct {
    hc_arena *arena;
    hc_place place;
    int open_brackets;
    bool awaits_operand; ///< the last token was an operator or a comma
} hc_lexer;

/// Raises at text that is no token. After the end, keeps giving HC_TOKEN_END.
hc_token hc_lexer_next(hc_lexer *lexer);
