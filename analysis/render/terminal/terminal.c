#include "render/terminal/terminal.h"

#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/rows.h"
#include "base/text.h"

enum { WIDEST = 100, NARROWEST = 60, NARROWEST_COLUMN = 24, TEXT_SIZE = 4096, GUTTER = 2 };

mt_terminal mt_terminal_begin(FILE *stream)
{
    mt_terminal out = {.stream = stream, .width = WIDEST};
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
        out.width = MAX(MIN(size.ws_col, WIDEST), NARROWEST);
    const char *terminal = getenv("TERM"), *plain = getenv("NO_COLOR");
    out.styled =
        isatty(fileno(stream)) && terminal && strcmp(terminal, "dumb") != 0 && !(plain && *plain);
    return out;
}

mt_status mt_terminal_end(mt_terminal *out)
{
    free(out->cells.rows);
    mt_pool_free(&out->texts);
    return out->short_of_memory ? mt_fail_memory() : MT_OK;
}

static bool starts_character(char byte)
{
    return (byte & 0xc0) != 0x80;
}

static size_t width_of(const char *text, size_t bytes)
{
    size_t width = 0;
    for (size_t i = 0; i < bytes && text[i]; i++)
        width += starts_character(text[i]);
    return width;
}

static const char *skip_characters(const char *text, size_t count)
{
    for (; *text && (count > 0 || !starts_character(*text)); text++)
        count -= starts_character(*text);
    return text;
}

static void set_bold(const mt_terminal *out, bool wanted, bool on)
{
    if (out->styled && wanted)
        fputs(on ? "\033[1m" : "\033[0m", out->stream);
}

/* Up to the next space that does not part a number from its unit. */
static size_t word_length(const char *text)
{
    static const char *const units[] = {"ns", "us", "ms", "s", "B", "kB", "MB", "GB", "M", "G"};
    size_t length = strcspn(text, " ");
    if (length == 0 || !text[length] || !strchr("0123456789", text[length - 1]))
        return length;
    const char *next = text + length + 1;
    size_t letters = strcspn(next, " ,.;)");
    for (size_t i = 0; i < MT_COUNT(units); i++)
        if (strlen(units[i]) == letters && strncmp(next, units[i], letters) == 0)
            return length + 1 + strcspn(next, " ");
    return length;
}

__attribute__((format(printf, 4, 0))) static void
wrap(mt_terminal *out, bool bold, const char *label, const char *format, va_list arguments)
{
    char text[TEXT_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    mt_text_defuse(text);
    out->is_after_gap = false;
    size_t indent = strlen(label), column = indent;
    set_bold(out, bold, true);
    fputs(label, out->stream);
    for (const char *word = text; *word;) {
        size_t length = word_length(word), width = width_of(word, length);
        if (word > text && column + 1 + width > out->width) {
            fprintf(out->stream, "\n%*s", (int)indent, "");
            column = indent;
        } else if (word > text) {
            fputc(' ', out->stream);
            column++;
        }
        fwrite(word, 1, length, out->stream);
        column += width;
        word += length + (word[length] == ' ');
    }
    set_bold(out, bold, false);
    fputc('\n', out->stream);
}

void mt_terminal_text(mt_terminal *out, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wrap(out, false, label, format, arguments);
    va_end(arguments);
}

void mt_terminal_headline(mt_terminal *out, const char *label, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wrap(out, true, label, format, arguments);
    va_end(arguments);
}

void mt_terminal_gap(mt_terminal *out)
{
    if (!out->is_after_gap)
        fputc('\n', out->stream);
    out->is_after_gap = true;
}

void mt_grid_begin(mt_terminal *out, const char *alignment)
{
    out->alignment = alignment;
    out->cells.count = 0;
}

void mt_grid_cell(mt_terminal *out, const char *format, ...)
{
    char text[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    mt_text_defuse(text);
    const char *copy = mt_pool_copy(&out->texts, text, sizeof text);
    out->short_of_memory |= !copy || MT_APPEND(&out->cells, copy) != MT_OK;
}

static bool shorten_widest(const mt_terminal *out, size_t columns, size_t *widths)
{
    size_t *widest = NULL;
    for (size_t column = 0; column < columns; column++)
        if (out->alignment[column] == 'l' && widths[column] > (widest ? *widest : NARROWEST_COLUMN))
            widest = &widths[column];
    if (widest)
        --*widest;
    return widest;
}

/* A column that is left out has width 0. */
static void measure(const mt_terminal *out, size_t columns, size_t *widths)
{
    size_t total = 0;
    for (size_t column = 0; column < columns; column++) {
        bool used = false;
        for (size_t i = column; i < out->cells.count; i += columns) {
            const char *cell = out->cells.rows[i];
            widths[column] = MAX(widths[column], width_of(cell, SIZE_MAX));
            used |= i >= columns && *cell && strcmp(cell, "-") != 0;
        }
        widths[column] *= used;
        total += used ? widths[column] + GUTTER : 0;
    }
    while (total > out->width + GUTTER && shorten_widest(out, columns, widths))
        total--;
}

/* Takes out the first innermost list of a template's arguments. False if there are none. */
static bool drop_arguments(char *name)
{
    for (char *at = name, *open = NULL; *at; at++)
        if (*at == '<' && at > name && at[-1] != ' ') {
            open = at;
        } else if (*at == '>' && open) {
            memmove(open, at + 1, strlen(at + 1) + 1);
            return true;
        }
    return false;
}

/* Takes out the first namespace or class that leaves one before its function's own name. */
static bool drop_scope(char *text)
{
    for (char *name = text; *name; name += strspn(name, " ")) {
        char *end = name + strcspn(name, " ");
        char *scope = strstr(name, "::"), *next = scope ? strstr(scope + 2, "::") : NULL;
        if (next && next < end) {
            memmove(name, scope + 2, strlen(scope + 2) + 1);
            return true;
        }
        name = end;
    }
    return false;
}

/* Takes the class from the last name, if the function's own is long enough to tell it. */
static bool drop_class(char *text)
{
    enum { TELLING_LENGTH = 14 };
    char *blank = strrchr(text, ' '), *name = blank ? blank + 1 : text, *scope = strstr(name, "::");
    if (!scope || strlen(scope + 2) < TELLING_LENGTH)
        return false;
    memmove(name, scope + 2, strlen(scope + 2) + 1);
    return true;
}

/* "libm.so.6+0x10" becomes "libm+0x10". */
static bool drop_version(char *text)
{
    for (char *at = text; (at = strstr(at, ".so")); at++) {
        const char *end = at + strlen(".so") + strspn(at + strlen(".so"), ".0123456789");
        if (strncmp(end, "+0x", 3) == 0) {
            memmove(at, end, strlen(end) + 1);
            return true;
        }
    }
    return false;
}

/* Both ends of a name tell most, so a long one loses its middle. */
static void put_shortened(FILE *stream, const char *cell, size_t width)
{
    size_t head = (width - 3) / 3, tail = width - 3 - head;
    fprintf(stream, "%.*s...%s", (int)(skip_characters(cell, head) - cell), cell,
            skip_characters(cell, width_of(cell, SIZE_MAX) - tail));
}

static void put_row(const mt_terminal *out, const char *const *cells, const size_t *widths)
{
    size_t owed = 0; /* spaces, which a line's end never gets */
    for (size_t column = 0; out->alignment[column]; column++) {
        if (widths[column] == 0)
            continue;
        char cell[TEXT_SIZE];
        snprintf(cell, sizeof cell, "%s", cells[column]);
        while (width_of(cell, SIZE_MAX) > widths[column] &&
               (drop_version(cell) || drop_arguments(cell) || drop_scope(cell) || drop_class(cell)))
            ;
        size_t width = width_of(cell, SIZE_MAX);
        size_t spare = widths[column] - MIN(width, widths[column]);
        bool right = out->alignment[column] == 'r';
        owed += right ? spare : 0;
        if (width > 0) {
            fprintf(out->stream, "%*s", (int)owed, "");
            owed = 0;
        }
        if (width > widths[column])
            put_shortened(out->stream, cell, widths[column]);
        else
            fputs(cell, out->stream);
        owed += GUTTER + (right ? 0 : spare);
    }
}

void mt_grid_end(mt_terminal *out)
{
    size_t columns = strlen(out->alignment), widths[MT_MAX_GRID_COLUMNS] = {0};
    if (out->short_of_memory || out->cells.count <= columns)
        return;
    measure(out, columns, widths);
    mt_terminal_gap(out);
    out->is_after_gap = false;
    for (size_t first = 0; first + columns <= out->cells.count; first += columns) {
        set_bold(out, first == 0, true);
        put_row(out, out->cells.rows + first, widths);
        set_bold(out, first == 0, false);
        fputc('\n', out->stream);
    }
}
