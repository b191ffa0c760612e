#include "jobs/tables.h"

#include "base/rows.h"
#include "jobs/sentences.h"

static mt_cell hours_cell(double ns)
{
    return mt_cell_real(ns < 0 ? NAN : ns / MT_NS_PER_HOUR);
}

static const mt_view_column job_columns[] = {
    MT_VIEW_COLUMN("job_id", CODE, "the batch system's, else the launcher's"),
    MT_VIEW_COLUMN("user", CODE, "who owns the log"),
    MT_VIEW_COLUMN("program", CODE, "with its script, if it is an interpreter"),
    MT_VIEW_COLUMN("ranks", COUNT, "the size of MPI_COMM_WORLD"),
    MT_VIEW_COLUMN("wall_seconds", SECONDS, "of the longest rank"),
    MT_VIEW_COLUMN("parallel_efficiency", SHARE, "the mean rank's share of time outside MPI"),
    MT_VIEW_COLUMN("lost_core_seconds", SECONDS, "core time that was not useful"),
    MT_VIEW_COLUMN("finding", TEXT, "the first that its report has"),
    MT_VIEW_COLUMN("path", CODE, "of the log, for mpitally report"),
    MT_VIEW_COLUMN("kind", CODE, "of that finding"),
    MT_VIEW_COLUMN("step", CODE, "Slurm's, if srun started the ranks"),
    MT_VIEW_COLUMN("start", TEXT, "in local time"),
    MT_VIEW_COLUMN("nodes", COUNT, "that it ran on"),
    MT_VIEW_COLUMN("core_seconds", SECONDS, "useful and lost"),
    MT_VIEW_COLUMN("complete", FLAG, "every rank was logged, and reached MPI_Finalize"),
    MT_VIEW_COLUMN("command", CODE, "without its secrets"),
    MT_READERS_COLUMN("job", CODE, "the batch system's id, and Slurm's step"),
    MT_READERS_COLUMN("lost_core_hours", NUMBER, "core time that was not useful"),
    {0}};

static mt_status job_row(const mt_listing *listing, size_t index, mt_rows *rows)
{
    const mt_listed_job *job = &listing->jobs.rows[index];
    const __typeof__(job->summary.numbers) *numbers = &job->summary.numbers;
    const __typeof__(job->summary.texts) *texts = &job->summary.texts;
    mt_short_text start = mt_jobs_date(job, rows->for_readers);
    mt_phrase name = mt_jobs_name(job);
    return MT_ROW(rows, mt_cell_text(texts->job_id), mt_cell_text(job->user),
                  mt_cell_text(texts->program), mt_cell_count(numbers->ranks),
                  mt_cell_ns(numbers->wall_ns), mt_cell_ratio(numbers->efficiency_ppb, 1e9),
                  mt_cell_ns(numbers->lost_ns), mt_cell_text(texts->finding),
                  mt_cell_text(job->path), mt_cell_text(texts->kind), mt_cell_text(texts->step),
                  mt_cell_text(start.text), mt_cell_count(job->summary.nodes),
                  mt_cell_ns(numbers->core_ns), mt_cell_flag(numbers->is_complete),
                  mt_cell_text(texts->command), mt_cell_text(name.text),
                  hours_cell((double)numbers->lost_ns));
}

#define TOTAL_COLUMNS(key, meaning)                                                                \
    {                                                                                              \
        MT_VIEW_COLUMN(key, CODE, meaning), MT_VIEW_COLUMN("jobs", COUNT, "logs"),                 \
            MT_VIEW_COLUMN("incomplete_jobs", COUNT,                                               \
                           "in which a rank was not logged to MPI_Finalize"),                      \
            MT_VIEW_COLUMN("core_hours", NUMBER, "useful and lost"),                               \
            MT_VIEW_COLUMN("lost_core_hours", NUMBER, "core time that was not useful"),            \
            MT_VIEW_COLUMN("lost_share", SHARE, "of the core time"),                               \
            MT_VIEW_COLUMN("finding", TEXT, "the first of the job that lost most"),                \
            MT_VIEW_COLUMN("path", CODE, "of that job's log"),                                     \
            MT_VIEW_COLUMN("kind", CODE, "of that finding"),                                       \
            MT_READERS_COLUMN("job", CODE, "that job's id"),                                       \
        {                                                                                          \
            0                                                                                      \
        }                                                                                          \
    }

static const mt_view_column user_columns[] = TOTAL_COLUMNS("user", "who owns the logs");
static const mt_view_column program_columns[] = TOTAL_COLUMNS("program", "of any user");

static mt_status total_row(const mt_job_total *total, mt_rows *rows)
{
    mt_phrase worst = mt_jobs_name(total->worst);
    return MT_ROW(rows, mt_cell_text(total->key), mt_cell_count(total->jobs),
                  mt_cell_count(total->incomplete), hours_cell(total->core_ns),
                  hours_cell(total->lost_ns), mt_cell_real(total->lost_ns / total->core_ns),
                  mt_cell_text(total->worst->summary.texts.finding),
                  mt_cell_text(total->worst->path), mt_cell_text(total->worst->summary.texts.kind),
                  mt_cell_text(worst.text));
}

static mt_status user_row(const mt_listing *listing, size_t index, mt_rows *rows)
{
    return total_row(&listing->users.rows[index], rows);
}

static mt_status program_row(const mt_listing *listing, size_t index, mt_rows *rows)
{
    return total_row(&listing->programs.rows[index], rows);
}

static const mt_view_column slower_columns[] = {
    MT_VIEW_COLUMN("user", CODE, "whose runs they are"),
    MT_VIEW_COLUMN("program", CODE, "with its script, if it is an interpreter"),
    MT_VIEW_COLUMN("ranks", COUNT, "of each run"),
    MT_VIEW_COLUMN("since", TEXT, "the start of the first slow run"),
    MT_VIEW_COLUMN("runs_before", COUNT, "that run"),
    MT_VIEW_COLUMN("runs_since", COUNT, "with that run"),
    MT_VIEW_COLUMN("before_seconds", SECONDS, "the median wall time"),
    MT_VIEW_COLUMN("since_seconds", SECONDS, "the median wall time"),
    MT_VIEW_COLUMN("command", CODE, "of each run"),
    MT_VIEW_COLUMN("path", CODE, "of the latest run's log"),
    {0}};

static mt_status slower_row(const mt_listing *listing, size_t index, mt_rows *rows)
{
    const mt_slower_program *row = &listing->slower.rows[index];
    const mt_summary *latest = &row->latest->summary;
    mt_short_text since = mt_jobs_date(row->first_slow, rows->for_readers);
    return MT_ROW(rows, mt_cell_text(row->latest->user), mt_cell_text(latest->texts.program),
                  mt_cell_count(latest->numbers.ranks), mt_cell_text(since.text),
                  mt_cell_count(row->runs_before), mt_cell_count(row->runs_since),
                  mt_cell_ns(llround(row->before_ns)), mt_cell_ns(llround(row->since_ns)),
                  mt_cell_text(latest->texts.command), mt_cell_text(row->latest->path));
}

static const mt_view_column node_columns[] = {
    MT_VIEW_COLUMN("node", CODE, "its host name"),
    MT_VIEW_COLUMN("jobs", COUNT, "that ran on it and can be compared with other nodes"),
    MT_VIEW_COLUMN("slow_jobs", COUNT, "that took at least 15% longer on it"),
    MT_VIEW_COLUMN("ratio", NUMBER, "of their time on it to that on other nodes"),
    MT_VIEW_COLUMN("one_program", FLAG,
                   "all of those are of one program, whose imbalance it may be"),
    MT_VIEW_COLUMN("path", CODE, "of such a job's log"),
    {0}};

static mt_status node_row(const mt_listing *listing, size_t index, mt_rows *rows)
{
    const mt_slow_node *node = &listing->slow_nodes.rows[index];
    return MT_ROW(rows, mt_cell_text(node->name), mt_cell_count(node->jobs),
                  mt_cell_count(node->slow_jobs), mt_cell_real(node->ratio),
                  mt_cell_flag(node->has_one_program), mt_cell_text(node->example->path));
}

#define COUNTER(array)                                                                             \
    static size_t count_##array(const mt_listing *listing)                                         \
    {                                                                                              \
        return listing->array.count;                                                               \
    }
COUNTER(jobs)
COUNTER(users)
COUNTER(programs)
COUNTER(slower)
COUNTER(slow_nodes)

static const mt_field job_fields[] = {MT_FIELD("Job", "job"),
                                      MT_FIELD("User", "user"),
                                      MT_FIELD("Program", "program"),
                                      MT_FIELD("Start", "start"),
                                      MT_FIELD("Ranks", "ranks"),
                                      MT_FIELD("Wall", "wall_seconds"),
                                      MT_FIELD("Efficiency", "parallel_efficiency"),
                                      MT_FIELD("Lost core-h", "lost_core_hours"),
                                      MT_FIELD("First finding", "finding"),
                                      MT_FIELD("Log", "path"),
                                      {0}};

#define TOTAL_FIELDS(heading, key)                                                                 \
    MT_FIELD(heading, key), MT_FIELD("Jobs", "jobs"),                                              \
        MT_FIELD("Incomplete", "incomplete_jobs", NULL, MT_STYLE_IF_ANY),                          \
        MT_FIELD("Core-h", "core_hours"), MT_FIELD("Lost core-h", "lost_core_hours"),              \
        MT_FIELD("Lost", "lost_share"), MT_FIELD("Worst job", "job")

/* A terminal has no room for the sentence. */
static const mt_field user_fields[] = {
    TOTAL_FIELDS("User", "user"), MT_FIELD("Its finding", "finding"), {0}};
static const mt_field short_user_fields[] = {
    TOTAL_FIELDS("User", "user"), MT_FIELD("Its finding", "kind"), {0}};
static const mt_field program_fields[] = {
    TOTAL_FIELDS("Program", "program"), MT_FIELD("Its finding", "finding"), {0}};
static const mt_field short_program_fields[] = {
    TOTAL_FIELDS("Program", "program"), MT_FIELD("Its finding", "kind"), {0}};

static const mt_field slower_fields[] = {MT_FIELD("User", "user"),
                                         MT_FIELD("Command", "command"),
                                         MT_FIELD("Ranks", "ranks"),
                                         MT_FIELD("Since", "since"),
                                         MT_FIELD("Runs before", "runs_before"),
                                         MT_FIELD("Wall before", "before_seconds"),
                                         MT_FIELD("Runs since", "runs_since"),
                                         MT_FIELD("Wall since", "since_seconds"),
                                         MT_FIELD("Latest log", "path"),
                                         {0}};

static const mt_field node_fields[] = {MT_FIELD("Node", "node"),
                                       MT_FIELD("Jobs", "jobs"),
                                       MT_FIELD("Slow", "slow_jobs"),
                                       MT_FIELD("Ratio", "ratio"),
                                       MT_FIELD("One program", "one_program"),
                                       MT_FIELD("A log", "path"),
                                       {0}};

const mt_jobs_table mt_jobs_tables[] = {
    {"jobs", "Jobs", "By lost core time.", job_columns, job_fields, NULL, count_jobs, job_row},
    {"users", "Users", "By lost core time.", user_columns, user_fields, short_user_fields,
     count_users, user_row},
    {"programs", "Programs", "By lost core time.", program_columns, program_fields,
     short_program_fields, count_programs, program_row},
    {"slower", "Programs that got slower",
     "One user's runs of one command line on the same number of ranks.", slower_columns,
     slower_fields, NULL, count_slower, slower_row},
    {"nodes", "Slow nodes", "Most jobs take longer on these than on other nodes.", node_columns,
     node_fields, NULL, count_slow_nodes, node_row},
    {0}};

mt_status mt_jobs_table_fill(const mt_jobs_table *table, const mt_listing *listing, size_t most,
                             mt_rows *rows)
{
    for (size_t i = 0; i < MIN(table->count(listing), most); i++)
        MT_TRY(table->row(listing, i, rows));
    return MT_OK;
}
