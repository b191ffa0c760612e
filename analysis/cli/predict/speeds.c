#include "cli/predict/speeds.h"

#include <stdio.h>
#include <string.h>

#include "base/rows.h"
#include "base/text.h"

enum { NAME_SIZE = 256, SUGGESTIONS = 3 };

/* From the best on. */
typedef enum { SAME, SAME_BARE, SAME_BUT_CASE, SAME_BUT_SCOPE, OTHER } likeness;

/* Without parameters, template arguments, or the underscore that Fortran's symbols end in. */
static const char *bare(const char *name, char text[NAME_SIZE])
{
    size_t length = 0;
    for (int depth = 0; *name && length + 1 < NAME_SIZE; name++) {
        depth += *name == '<' || *name == '(';
        if (depth == 0)
            text[length++] = *name;
        depth -= depth > 0 && (*name == '>' || *name == ')');
    }
    text[length - (length > 1 && text[length - 1] == '_')] = '\0';
    return mt_text_trim(text);
}

static const char *without_scope(const char *name)
{
    const char *colon = strrchr(name, ':'), *dot = strrchr(name, '.');
    return colon ? colon + 1 : dot ? dot + 1 : name;
}

static likeness likeness_of(const char *typed, const char *name)
{
    char typed_text[NAME_SIZE], name_text[NAME_SIZE];
    if (strcmp(typed, name) == 0)
        return SAME;
    typed = bare(typed, typed_text);
    name = bare(name, name_text);
    size_t length = strlen(typed), scope = strlen(name) - MIN(length, strlen(name));
    if (length == 0 || strcasecmp(typed, name + scope) != 0)
        return OTHER;
    if (scope == 0)
        return strcmp(typed, name) == 0 ? SAME_BARE : SAME_BUT_CASE;
    return strchr(":.", name[scope - 1]) ? SAME_BUT_SCOPE : OTHER;
}

/* The routines' names, and then those of MPI's functions. */
static const char *name_at(const mt_job *job, size_t row)
{
    size_t routines = job->routines.count;
    if (row >= routines + job->functions.count)
        return NULL;
    return row < routines ? job->routines.rows[row].name : job->functions.rows[row - routines].name;
}

static size_t distance_to(const char *typed, const char *name)
{
    char text[NAME_SIZE];
    const char *plain = bare(name, text);
    size_t distance =
        MIN(mt_text_distance(typed, plain), mt_text_distance(typed, without_scope(plain)));
    return strcasestr(name, typed) ? MIN(distance, 2) : distance;
}

static mt_status fail_unknown(const mt_job *job, const char *typed)
{
    if (job->stacks.count == 0 && strncasecmp(typed, "MPI_", strlen("MPI_")) != 0)
        return mt_fail(MT_ERR_NOT_FOUND,
                       "this run has no sampled stacks, so the time in '%s' is not known", typed);
    const char *nearest[SUGGESTIONS] = {0}, *name;
    size_t distances[SUGGESTIONS] = {0}, most = 2 + strlen(typed) / 4;
    for (size_t row = 0; (name = name_at(job, row)); row++) {
        size_t distance = distance_to(typed, name);
        for (size_t i = 0; name && distance <= most && i < SUGGESTIONS; i++) {
            if (nearest[i] && strcmp(nearest[i], name) == 0)
                break;
            if (nearest[i] && distances[i] <= distance)
                continue;
            const char *displaced = nearest[i];
            size_t its_distance = distances[i];
            nearest[i] = name;
            distances[i] = distance;
            name = displaced;
            distance = its_distance;
        }
    }
    if (!nearest[0])
        return mt_fail(MT_ERR_NOT_FOUND,
                       "no sample or call of this run is in a function '%s'; 'mpitally query DIR "
                       "hotspots' lists those that have any",
                       typed);
    return mt_fail(
        MT_ERR_NOT_FOUND,
        "no sample or call of this run is in a function '%s'; did you mean '%s%s%s%s%s'?", typed,
        nearest[0], nearest[1] ? "' or '" : "", nearest[1] ? nearest[1] : "",
        nearest[2] ? "' or '" : "", nearest[2] ? nearest[2] : "");
}

/* Overloads and a template's instances are one function. Those of different scopes are not. */
static mt_status find_best(const mt_job *job, const char *typed, likeness *best, const char **found)
{
    const char *name, *rival = NULL;
    *best = OTHER;
    for (size_t row = 0; (name = name_at(job, row)); row++) {
        char name_text[NAME_SIZE], found_text[NAME_SIZE];
        likeness like = likeness_of(typed, name);
        if (like < *best) {
            *best = like;
            *found = name;
            rival = NULL;
        } else if (like == *best && like != OTHER &&
                   strcmp(bare(name, name_text), bare(*found, found_text)) != 0) {
            rival = name;
        }
    }
    if (rival)
        return mt_fail(MT_ERR_INVALID, "'%s' may be '%s' or '%s'; give its whole name", typed,
                       *found, rival);
    return *best == OTHER ? fail_unknown(job, typed) : MT_OK;
}

static double *ones(size_t count)
{
    double *values = malloc((count + 1) * sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = 1;
    return values;
}

static mt_status speed_up_sites(const mt_job *job, const mt_speedup *speedup, const bool *is_named,
                                mt_speeds *speeds)
{
    for (size_t site = 0; site < job->sites.count; site++) {
        if (!is_named[job->sites.rows[site].function])
            continue;
        if (!speeds->sites && !(speeds->sites = ones(job->sites.count)))
            return mt_fail_memory();
        speeds->sites[site] *= speedup->factor;
    }
    return MT_OK;
}

/* `is_named` is by the rows of name_at, and `is_inside` by frame. */
static mt_status speed_up(const mt_job *job, mt_speedup *speedup, bool *is_named, bool *is_inside,
                          mt_speeds *speeds)
{
    likeness best;
    const char *found = NULL, *name;
    size_t matches = 0;
    MT_TRY(find_best(job, speedup->function, &best, &found));
    for (size_t row = 0; (name = name_at(job, row)); row++) {
        is_named[row] = likeness_of(speedup->function, name) == best;
        matches += is_named[row] && strcmp(name, found) != 0;
    }
    speedup->function = matches ? speedup->function : found;
    for (size_t frame = 0; frame < job->frames.count; frame++) {
        const mt_job_frame *row = &job->frames.rows[frame];
        is_inside[frame] =
            is_named[row->routine] || (row->parent != MT_NO_FRAME && is_inside[row->parent]);
        if (!is_inside[frame])
            continue;
        if (!speeds->frames && !(speeds->frames = ones(job->frames.count)))
            return mt_fail_memory();
        speeds->frames[frame] *= speedup->factor;
    }
    return speed_up_sites(job, speedup, is_named + job->routines.count, speeds);
}

static mt_status refuse_repeats(const mt_changes *changes)
{
    MT_EACH (speedup, &changes->speedups)
        for (const mt_speedup *earlier = changes->speedups.rows; earlier < speedup; earlier++)
            if (strcmp(earlier->function, speedup->function) == 0)
                return mt_fail(MT_ERR_INVALID, "--faster names '%s' twice", speedup->function);
    return MT_OK;
}

mt_status mt_speeds_find(const mt_job *job, mt_changes *changes, mt_speeds *speeds)
{
    bool *is_named = calloc(job->routines.count + job->functions.count + 1, sizeof *is_named);
    bool *is_inside = calloc(job->frames.count + 1, sizeof *is_inside);
    mt_status status = is_named && is_inside ? MT_OK : mt_fail_memory();
    MT_EACH (speedup, &changes->speedups)
        if (status == MT_OK)
            status = speed_up(job, speedup, is_named, is_inside, speeds);
    free(is_named);
    free(is_inside);
    return status == MT_OK ? refuse_repeats(changes) : status;
}
