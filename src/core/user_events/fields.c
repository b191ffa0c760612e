#include "core/user_events/fields.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

/* What word processors and web pages put in place of plain characters. */
static const struct {
    const char *typeset;
    char plain;
} typography[] = {
    {"\u00a0", ' '}, {"\u202f", ' '},  {"\u200b", ' '},  {"\ufeff", ' '}, {"\u201c", '"'},
    {"\u201d", '"'}, {"\u2018", '\''}, {"\u2019", '\''}, {"\u2212", '-'}, {"\u2013", '-'},
};

static void make_plain(char *line)
{
    char *to = line;
    for (const char *from = line; *from;) {
        size_t i = 0;
        while (i < MT_COUNT(typography) &&
               strncmp(from, typography[i].typeset, strlen(typography[i].typeset)) != 0)
            i++;
        bool is_typeset = i < MT_COUNT(typography);
        *to++ = (char)(is_typeset ? typography[i].plain : *from);
        from += is_typeset ? strlen(typography[i].typeset) : 1;
    }
    *to = '\0';
}

static char *skip_blanks(char *text, char separator)
{
    while (*text == ' ' || (*text == '\t' && separator != '\t'))
        text++;
    return text;
}

static bool ends_field(char *text, char separator)
{
    char next = *skip_blanks(text, separator);
    return !next || next == separator || next == '#';
}

/* A doubled quote is one, and so is one that the field goes on after. Returns what follows. */
static char *unquote(char *field, char separator)
{
    char quote = *field, *to = field;
    for (char *from = field + 1; *from; *to++ = *from++) {
        if (from[0] == quote && from[1] == quote) {
            from++;
        } else if (*from == quote && ends_field(from + 1, separator)) {
            *to = '\0';
            return skip_blanks(from + 1, separator);
        }
    }
    return NULL;
}

static char *end_of_bare(char *field, char separator)
{
    char *end = field;
    while (*end && *end != separator && !(*end == '#' && (end == field || strchr(" \t", end[-1]))))
        end++;
    return end;
}

/* Tabs may also just line up fields that commas separate. */
static char separator_of(const char *line)
{
    const char *start = line + strspn(line, " \t"), *first = start + strcspn(start, ",;\t");
    const char *after = first + strspn(first, " \t");
    return (char)(*after == ',' || *after == ';' ? *after : *first ? *first : ',');
}

mt_status mt_fields_split(char *line, mt_fields *fields)
{
    make_plain(line);
    char separator = separator_of(line);
    fields->count = 0;
    for (char *field = line; field;) {
        field = skip_blanks(field, separator);
        bool is_quoted = *field == '"' || *field == '\'';
        char *end = is_quoted ? unquote(field, separator) : end_of_bare(field, separator);
        if (!end)
            return mt_fail(MT_ERR_INVALID, "a quote is not closed");
        char *next = *end == separator ? end + 1 : NULL;
        *end = '\0';
        field = mt_text_trim(field);
        if (!fields->count && *field == '#') /* a comment that a spreadsheet has quoted */
            break;
        if (*field && fields->count == MT_MAX_FIELDS)
            return mt_fail(MT_ERR_LIMIT, "a line has at most %d fields", MT_MAX_FIELDS);
        if ((*field || fields->count) && fields->count < MT_MAX_FIELDS)
            fields->texts[fields->count++] = field;
        field = next;
    }
    while (fields->count && !*fields->texts[fields->count - 1])
        fields->count--;
    return MT_OK;
}
