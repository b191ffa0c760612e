#include "components/mx/parse.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define BLANKS " \t\r"

enum { LINE_SIZE = 256, MAX_PORT = 255, SHARED_MEMORY = -1 };

/* Gives what follows the number, or NULL. A 32-bit counter may have been printed as signed. */
static char *parse_value(char *text, uint64_t *value)
{
    text += strspn(text, BLANKS);
    bool is_negative = *text == '-';
    if (!strspn(text + is_negative, DIGITS))
        return NULL;
    errno = 0;
    *value = strtoull(text + is_negative, &text, 10);
    if (errno || (is_negative && *value > UINT64_C(1) << 31) || !strchr(BLANKS, *text))
        return NULL;
    if (is_negative)
        *value = (uint32_t)(0 - *value);
    return text + strspn(text, BLANKS);
}

/* "012:       345 Label" */
static char *split_open_mx(char *text, uint64_t *value)
{
    size_t digits = strspn(text, DIGITS);
    return digits && text[digits] == ':' ? parse_value(text + digits + 1, value) : NULL;
}

/* "Label (Port 0):    345 (0x159)" */
static char *split_mx(char *text, uint64_t *value)
{
    char *colon = strrchr(text, ':');
    const char *rest = colon ? parse_value(colon + 1, value) : NULL;
    if (!rest || (*rest && strncmp(rest, "(0x", 3) != 0))
        return NULL;
    *colon = '\0';
    return text;
}

/* Without the locale: in Turkish, toupper does not make an I of an i. */
static void name_from_label(const char *label, char *name)
{
    const char *start = name;
    int depth = 0;
    bool has_gap = false;
    for (; *label; label++) {
        unsigned char letter = *label;
        depth += letter == '(' || letter == '[';
        if (depth || letter <= ' ' || letter > '~' || letter == ':' || letter == ',') {
            has_gap = true;
        } else {
            if (has_gap && name > start)
                *name++ = '_';
            *name++ = letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
            has_gap = false;
        }
        depth -= depth && (letter == ')' || letter == ']');
    }
    *name = '\0';
}

static bool parse_line(char *text, mt_mx_line *line)
{
    char *label = split_open_mx(text, &line->value);
    if (!label)
        label = split_mx(text, &line->value);
    if (!label)
        return false;
    label = mt_text_trim(label);
    if (strlen(label) >= sizeof line->label)
        return false;
    memcpy(line->label, label, strlen(label) + 1);
    mt_text_defuse(line->label);
    name_from_label(label, line->name);
    const char *port = strcasestr(label, "(port ");
    long number = port ? strtol(port + strlen("(port "), NULL, 10) : 0;
    line->port = (int)number;
    return *line->name && number >= 0 && number <= MAX_PORT;
}

/* Open-MX prints "HOST (board #0 name eth0 addr ...)" over each board, and "NAME (addr ...)" over
 * the counters of messages that stay on the node. */
static bool parse_heading(const char *text, long *board)
{
    const char *number = strstr(text, "(board #");
    if (number)
        *board = strtol(number + strlen("(board #"), NULL, 10);
    else if (strstr(text, " (addr "))
        *board = SHARED_MEMORY;
    else
        return false;
    return true;
}

const mt_mx_line *mt_mx_line_find(const mt_mx_lines *lines, const char *name, int port)
{
    for (size_t i = 0; i < lines->count; i++)
        if (lines->rows[i].port == port && !strcmp(lines->rows[i].name, name))
            return &lines->rows[i];
    return NULL;
}

static mt_status add_line(mt_mx_lines *lines, mt_mx_line *line)
{
    if (lines->count >= MT_MX_MAX_LINES)
        return mt_fail(MT_ERR_LIMIT, "more than %d counters on one board", MT_MX_MAX_LINES);
    size_t length = strlen(line->name);
    unsigned short repeat = 1;
    for (size_t i = 0; i < lines->count; i++)
        repeat += lines->rows[i].port == line->port && !strcmp(lines->rows[i].label, line->label);
    while (mt_mx_line_find(lines, line->name, line->port)) {
        repeat += repeat == 1;
        snprintf(line->name + length, sizeof line->name - length, "_%u", repeat++);
    }
    mt_mx_line *added = mt_array_push(lines);
    if (!added)
        return mt_fail_memory();
    *added = *line;
    return MT_OK;
}

mt_status mt_mx_parse(const char *text, int board, mt_mx_lines *lines)
{
    long section = board;
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        char copy[LINE_SIZE];
        if (length >= sizeof copy)
            continue;
        memcpy(copy, text, length);
        copy[length] = '\0';
        mt_mx_line line;
        if (!parse_heading(copy, &section) && section == board &&
            parse_line(mt_text_trim(copy), &line))
            MT_TRY(add_line(lines, &line));
    }
    return MT_OK;
}
