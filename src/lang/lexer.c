// The tokens of the language, and advice on the look-alikes that are not.
#include "lang/lexer.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

static const char *const reserved_words[] = {"if", "then", "else", "and", "or", "not", NULL};

// Longer before shorter.
static const char *const symbols[] = {"+=", "-=", "<=", ">=", "==", "!=", "..", "+", "-",
                                      "*",  "/",  "%",  "^",  "<",  ">",  "=",  "(", ")",
                                      "[",  "]",  "{",  "}",  ",",  ":",  ";",  ".", NULL};

// Habits from other languages, and what word processors make of plain characters.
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
    {"\u00A0", "this is a no-break space (U+00A0); write a plain space"},
    {"\u2009", "this is a thin space (U+2009); write a plain space"},
    {"\u202F", "this is a narrow no-break space (U+202F); write a plain space"},
    {"\u200B", "there is an invisible zero-width space (U+200B) here; delete it"},
    {"\uFEFF", "there is an invisible byte-order mark (U+FEFF) here; delete it"},
    {"\u2212", "this is a typographic minus sign (U+2212); write '-'"},
    {"\u2013", "this is an en dash (U+2013); write '-'"},
    {"\u2014", "this is an em dash (U+2014); write '-'"},
    {"\u2018", "this is a typographic quote (U+2018); write '\"'"},
    {"\u2019", "this is a typographic quote (U+2019); write '\"'"},
    {"\u201C", "this is a typographic quote (U+201C); write '\"'"},
    {"\u201D", "this is a typographic quote (U+201D); write '\"'"},
    {"\u00D7", "this is a multiplication sign (U+00D7); write '*'"},
    {"\u00B7", "this is a middle dot (U+00B7); write '*'"},
    {"\u00B2", "this is a superscript two (U+00B2); write '^2'"},
    {"\u2264", "this is a less-or-equal sign (U+2264); write '<='"},
    {"\u2265", "this is a greater-or-equal sign (U+2265); write '>='"},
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

static const char *rest(const hc_lexer *lexer)
{
    return lexer->place.source->text + lexer->place.offset;
}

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

// string = '"' (anything but '"' or a line break)* '"'
static hc_token string(hc_lexer *lexer)
{
    const hc_place quote = lexer->place;
    lexer->place.offset++;
    hc_token token = take(lexer, HC_TOKEN_STRING, strcspn(rest(lexer), "\"\n"));
    if (*rest(lexer) != '"') hc_raise_at(lexer->arena, quote, "this text has no closing '\"'");
    lexer->place.offset++;
    token.place = quote;
    return token;
}

_Noreturn static void refuse_character(const hc_lexer *lexer)
{
    const char *at = rest(lexer);
    unsigned code;
    const int length = hc_decode_utf8(at, &code);
    if (!length)
        hc_raise_at(lexer->arena, lexer->place, "byte 0x%02X is not UTF-8; save the file as UTF-8",
                    (unsigned char)*at);
    if (code < ' ' || (code >= 0x7F && code < 0xA0))
        hc_raise_at(lexer->arena, lexer->place, "unexpected control character U+%04X", code);
    if (length > 1)
        hc_raise_at(lexer->arena, lexer->place,
                    "unexpected character '%.*s' (U+%04X); outside comments and text, write ASCII",
                    length, at, code);
    hc_raise_at(lexer->arena, lexer->place, "unexpected character '%c'%s", *at,
                *at == '!' ? "; write 'not', or '#' for a comment" : "");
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
