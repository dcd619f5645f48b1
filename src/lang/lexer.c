// The tokens of the language, and advice on what is none.
#include "lang/lexer.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "lang/look_alikes.h"

static const char *const reserved_words[] = {"if", "then", "else", "and", "or", "not", NULL};

// Longer before shorter.
static const char *const symbols[] = {"+=", "-=", "<=", ">=", "==", "!=", "..", "+", "-",
                                      "*",  "/",  "%",  "^",  "<",  ">",  "=",  "(", ")",
                                      "[",  "]",  "{",  "}",  ",",  ":",  ";",  ".", NULL};

// Habits from other languages.
static const struct {
    const char *text, *message;
} mistakes[] = {
    {"**", "'**' is not an operator; write '^' for a power"},
    {"&", "'&' is not an operator; write 'and'"},
    {"|", "'|' is not an operator; write 'or', or abs() for a magnitude"},
    {"//", "'//' is not an operator; a comment starts with '#', and floor(a / b) rounds down"},
    {"/*", "a comment starts with '#'"},
    {"*=", "there is no '*='; write 'u = u * ...'"},
    {"/=", "there is no '/='; write 'u = u / ...', or '!=' to compare"},
    {"'", "text is written in double quotes"},
    {"\\", "a line needs no '\\' to continue; end it in an operator, or open a bracket"},
};

// <ctype.h> would follow the caller's locale.
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static const char *skip_digits(const char *at)
{
    while (is_digit(*at)) at++;
    return at;
}

static const char *rest(const hc_lexer *lexer) { return hc_text_at(lexer->place); }

static hc_token take(hc_lexer *lexer, hc_token_kind kind, size_t length)
{
    char *text = memcpy(HC_NEW(lexer->arena, char, length + 1), rest(lexer), length);
    const hc_token token = {.kind = kind, .place = lexer->place, .text = text};
    lexer->place.offset += (int)length;
    return token;
}

// False if nothing follows. The end is then placed just after the last token, where it is felt.
static bool skip_blanks(hc_lexer *lexer)
{
    const bool line_goes_on = lexer->open_brackets > 0 || lexer->awaits_operand;
    const char *start = rest(lexer), *at = start;
    for (;;) {
        at += strspn(at, line_goes_on ? " \t\f\n" : " \t\f");
        if (*at != '#') break;
        at += strcspn(at, "\n");
    }
    if (*at) lexer->place.offset += (int)(at - start);
    return *at != 0;
}

// number = (digits ("." digits?)? | "." digits) (("e" | "E") ("+" | "-")? digits)?
static hc_token number(hc_lexer *lexer)
{
    const char *start = rest(lexer), *end = skip_digits(start);
    if (end[0] == '.' && end[1] != '.') end = skip_digits(end + 1);
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        if (is_digit(*exponent)) end = skip_digits(exponent);
    }
    hc_token token = take(lexer, HC_TOKEN_NUMBER, end - start);
    if (is_letter(*end) || (end[0] == '.' && end[1] != '.'))
        hc_raise_at(lexer->arena, token.place,
                    "malformed number; numbers look like 12, 0.5 or 1e-3, and a product needs '*'");
    token.number = hc_parse_number(token.text, &end);
    if (isinf(token.number)) hc_raise_at(lexer->arena, token.place, "this number is too large");
    return token;
}

// word = letter (letter | digit)*
static hc_token word(hc_lexer *lexer)
{
    const char *start = rest(lexer), *end = start;
    while (is_letter(*end) || is_digit(*end)) end++;
    if (end - start > HC_MAX_NAME_LENGTH)
        hc_raise_at(lexer->arena, lexer->place, "a name may have at most %d characters",
                    HC_MAX_NAME_LENGTH);
    hc_token token = take(lexer, HC_TOKEN_NAME, end - start);
    for (const char *const *reserved = reserved_words; *reserved; reserved++)
        if (!strcmp(token.text, *reserved)) token.kind = HC_TOKEN_SYMBOL;
    return token;
}

_Noreturn static void refuse_character(const hc_lexer *lexer)
{
    const char *at = rest(lexer);
    unsigned code;
    const int length = hc_decode_utf8(at, &code);
    if (hc_describe_look_alike(at))
        hc_raise_at(lexer->arena, lexer->place, "this is %s", hc_describe_look_alike(at));
    if (!length)
        hc_raise_at(lexer->arena, lexer->place, "byte 0x%02X is not UTF-8; save the file as UTF-8",
                    (unsigned char)*at);
    if (hc_is_control(code))
        hc_raise_at(lexer->arena, lexer->place, "unexpected control character U+%04X", code);
    if (length > 1)
        hc_raise_at(lexer->arena, lexer->place,
                    "unexpected character '%.*s' (U+%04X); outside comments and text, write ASCII",
                    length, at, code);
    hc_raise_at(lexer->arena, lexer->place, "unexpected character '%c'%s", *at,
                *at == '!' ? "; write 'not', or '#' for a comment" : "");
}

_Noreturn static void refuse_open_string(hc_lexer *lexer, hc_place quote)
{
    const char *start = quote.source->text, *suspect = hc_find_look_alike(hc_text_at(quote));
    if (!suspect) hc_raise_at(lexer->arena, quote, "this text has no closing '\"'");
    hc_raise_at(lexer->arena, (hc_place){quote.source, (int)(suspect - start)},
                "the text has no closing '\"', and this is %s", hc_describe_look_alike(suspect));
}

// string = '"' (anything but '"' or a line break)* '"'
static hc_token string(hc_lexer *lexer)
{
    const hc_place quote = lexer->place;
    lexer->place.offset++;
    hc_token token = take(lexer, HC_TOKEN_STRING, strcspn(rest(lexer), "\"\n"));
    if (*rest(lexer) != '"') refuse_open_string(lexer, quote);
    if (strlen(token.text) > HC_MAX_TEXT_BYTES)
        hc_raise_at(lexer->arena, quote, "text in quotes may be at most %d bytes long",
                    HC_MAX_TEXT_BYTES);
    lexer->place.offset++;
    token.place = quote;
    return token;
}

static hc_token symbol(hc_lexer *lexer)
{
    const char *at = rest(lexer);
    for (size_t index = 0; index < sizeof mistakes / sizeof *mistakes; index++)
        if (starts_with(at, mistakes[index].text))
            hc_raise_at(lexer->arena, lexer->place, "%s", mistakes[index].message);
    lexer->open_brackets += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    for (const char *const *known = symbols; *known; known++)
        if (starts_with(at, *known)) return take(lexer, HC_TOKEN_SYMBOL, strlen(*known));
    refuse_character(lexer);
}

static hc_token scan(hc_lexer *lexer)
{
    const char *at = rest(lexer);
    if (*at == '\n') return take(lexer, HC_TOKEN_NEWLINE, 1);
    if (*at == '"') return string(lexer);
    if (is_digit(at[0]) || (at[0] == '.' && is_digit(at[1]))) return number(lexer);
    return is_letter(*at) ? word(lexer) : symbol(lexer);
}

hc_token hc_lexer_next(hc_lexer *lexer)
{
    if (!skip_blanks(lexer)) return take(lexer, HC_TOKEN_END, 0);
    const hc_token token = scan(lexer);
    lexer->awaits_operand = token.kind == HC_TOKEN_SYMBOL && !strchr(")]}", token.text[0]);
    return token;
}
