#include <fcntl.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/parts.h"
#include "jobs/summarize.h"

int mt_finish_log_part(int argc, char **argv)
{
    if (argc != 2)
        return MT_EXIT_USAGE;
    mt_log log;
    int file = open(argv[1], O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    mt_status status =
        file < 0 ? mt_fail(MT_ERR_SYSTEM, "cannot be read: %m") : mt_log_open(file, &log);
    if (status == MT_OK && !log.header.is_finished)
        status = mt_finish_log(&log, argv[1]);
    if (status != MT_OK)
        mt_error_set("%s %s", argv[1], mt_error_text());
    if (file >= 0)
        close(file);
    return mt_command_finish(status);
}
