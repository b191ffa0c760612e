#include "jobs/log_directory.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/install.h"
#include "base/quantity.h"
#include "base/role.h"
#include "base/text.h"

/* The rule of the task prolog and the module file: the first line that is an absolute path. */
static mt_status read_setting(const char *path, char directory[PATH_MAX])
{
    char line[PATH_MAX];
    const char *found = "";
    FILE *in = fopen(path, "re");
    if (!in)
        return mt_fail(MT_ERR_NOT_FOUND, "cannot read %s: %m", path);
    while (*found != '/' && fgets(line, sizeof line, in))
        found = mt_text_trim(line);
    fclose(in);
    return *found == '/' ? mt_parse_path(found, directory)
                         : mt_fail(MT_ERR_INVALID, "no line of %s starts with a slash", path);
}

mt_status mt_log_directory_find(char directory[PATH_MAX])
{
    char text[PATH_MAX];
    if (mt_variable_is_set(MT_LOG_DIR_VARIABLE)) {
        snprintf(text, sizeof text, "%s", getenv(MT_LOG_DIR_VARIABLE));
        return mt_parse_path(mt_text_trim(text), directory);
    }
    char folder[PATH_MAX], setting[PATH_MAX + sizeof "/log-dir"];
    MT_TRY(mt_install_find(MT_LIBEXEC_TO_DATA, ".", folder));
    snprintf(setting, sizeof setting, "%s/log-dir", folder);
    return read_setting(setting, directory);
}

void mt_log_directory_advise(const char *directory, bool has_logs)
{
    const mode_t of_all = S_IWOTH | S_IXOTH;
    struct stat about;
    if (stat(directory, &about) != 0)
        return;
    bool is_open = (about.st_mode & of_all) == of_all;
    if (is_open && !(about.st_mode & S_ISVTX))
        mt_say("%s has no sticky bit, so one user can take away another's logs; give it mode 3777",
               directory);
    else if (!is_open && !has_logs)
        mt_say("not every user can write to %s; a centre's log directory has mode 3777", directory);
}
