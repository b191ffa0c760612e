#include "findings/losses/file_code.h"

#include <fnmatch.h>
#include <string.h>

/* Streams and Fortran's units can be strings too. Files must have the bytes to show for it. */
#define MOST_NS_PER_BYTE 1000

static const char *const entries[] = {
    "printf",
    "__printf_chk",
    "fprintf",
    "__fprintf_chk",
    "vfprintf",
    "__vfprintf_chk",
    "fscanf",
    "__isoc*_fscanf",
    "fput[cs]",
    "puts",
    "putc",
    "fget[cs]",
    "getc",
    "getline",
    "getdelim",
    "fwrite*",
    "fread*",
    "fflush",
    "fclose",
    "fopen*",
    "_IO_f[pgwrco]*",
    "_IO_file_*",
    "std::*[io]stream*::*",
    "std::*filebuf*::*",
    "std::__ostream_insert*",
    "std::num_[pg][ue]t*",
    "_gfortran_st_*",
    "_gfortran_transfer_*",
    "for_write_*",
    "for_read_*",
    "H5D[rw][er]*",
    "H5F[cof]*",
    "nc_put_*",
    "nc_get_*",
    "gzwrite",
    "gzread",
    "gzprintf",
    "savetxt",
    "loadtxt",
};

static bool is_entry(const mt_job_routine *routine)
{
    for (size_t i = 0; i < MT_COUNT(entries) && routine->origin != MT_CODE_OWN; i++)
        if (fnmatch(entries[i], routine->name, 0) == 0)
            return true;
    return false;
}

static bool fits_files(const mt_ledger *ledger)
{
    const mt_job *job = ledger->job;
    double ns = 0, bytes = 0;
    MT_EACH (stack, &job->stacks)
        if (stack->state == MT_DOING_USER && stack->frame >= 0 &&
            ledger->frame_does_io[stack->frame])
            ns += (double)stack->duration_ns;
    MT_EACH (file, &job->files)
        bytes += (double)MAX(file->row.bytes_read, 0) + (double)MAX(file->row.bytes_written, 0);
    return job->files.count == 0 || ns <= MOST_NS_PER_BYTE * bytes;
}

mt_status mt_mark_file_code(mt_ledger *ledger)
{
    const mt_job *job = ledger->job;
    bool *marks = ledger->frame_does_io = calloc(job->frames.count + 1, sizeof(bool));
    bool *routines = calloc(job->routines.count + 1, sizeof(bool));
    if (marks && routines) {
        MT_EACH (routine, &job->routines)
            routines[routine - job->routines.rows] = is_entry(routine);
        MT_EACH (frame, &job->frames)
            marks[frame - job->frames.rows] =
                routines[frame->routine] || (frame->parent >= 0 && marks[frame->parent]);
        if (!fits_files(ledger))
            memset(marks, 0, job->frames.count * sizeof(bool));
    }
    mt_status status = marks && routines ? MT_OK : mt_fail_memory();
    free(routines);
    return status;
}
