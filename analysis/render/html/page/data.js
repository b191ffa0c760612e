/* The data that the C code puts in the page. Times are nanoseconds, null was not measured, and
 * long lists are flat: "by 3" means that each three numbers are a row. */

/**
 * @typedef {object} Target  a place on the timeline
 * @property {number} [rank]      -1 or absent: any
 * @property {string} [routine]   a function of the program
 * @property {string} [function]  of MPI or of the program, or a region
 * @property {string} [place]     of the MPI call
 * @property {number} [under]     a frame that the stack passes through
 * @property {string} [caller]    a function that it passes through
 * @property {string} [since]     the place of the call before: the target is the work between
 * @property {string} [state]     of a thread outside MPI, where there is no function
 * @property {number} [thread]
 * @property {boolean} [isLast]   it is where the rank's timeline ends
 * @property {boolean} [isAtFault]  the rank is
 * @property {?number} [from]
 * @property {?number} [to]
 *
 * @typedef {object} Finding
 * @property {string} headline
 * @property {string} evidence
 * @property {string} place
 * @property {string} advice
 * @property {string} gain
 * @property {Target} target  where to look
 *
 * @typedef {object} Gauge
 * @property {string} label
 * @property {string} meaning
 * @property {number} depth  it is the product of those one deeper
 * @property {?number} value
 * @property {boolean} estimate
 * @property {boolean} poor
 *
 * @typedef {[string, string][]} Lines  a label, which may be empty, and a text
 *
 * @typedef {object} Summary
 * @property {[string, string | number | null][]} figures  by the keys of the table summary
 * @property {Gauge[]} gauges
 * @property {Gauge[]} threadGauges  none, or the hybrid one and then the threads' own
 * @property {Lines} headlines
 * @property {Finding[]} findings
 * @property {{core: number, lost: number, causes: [string, number][]}} losses  core time
 * @property {string} outline  where the time goes, as a sentence
 * @property {string} window   what part of the run this is about, or ""
 * @property {boolean} opensWithEnding  the first finding is a crash or a hang
 * @property {string} noFindings  what to say if there is none
 * @property {{text: string, gap: boolean}[]} notes
 *
 * @typedef {object} Matrix
 * @property {number} count    ranks or nodes
 * @property {number} group    how many share a cell
 * @property {number[]} cells  by 6: sender, receiver, messages and bytes, then those two of
 *     one-sided transfers
 *
 * @typedef {{total: number, cells: number[]}} Pairs  the same for single ranks: all, or the largest
 *
 * @typedef {object} Charts
 * @property {{group: number, bars: number[], each: number[]}} ranks  `bars` by 6: means of compute,
 *     MPI without waiting, waiting and the rest; the rank with the most compute (null: no trace);
 *     its compute. `each` by 6, unless there are too many: rank, node and those four
 * @property {Matrix} rankMatrix
 * @property {Matrix} nodeMatrix
 * @property {?Pairs} pairs  null if rankMatrix has single ranks
 * @property {number[]} steps  by 7: first iteration, how many, start, duration, slowest rank,
 *     whether it is an outlier, load balance
 * @property {number[]} sizes  by 4: least and greatest size, messages, bytes
 *
 * @typedef {object} Timeline
 * @property {number} from
 * @property {number} to
 * @property {number} lanes
 * @property {number} group     ranks in a lane
 * @property {number} bins      in a lane
 * @property {number} binWidth
 * @property {number} leftOut   of the mean rank's time, between the stretches that were kept
 * @property {number[]} shares  by 3, lane after lane: percent of compute, MPI and waiting
 * @property {number[]} path    by 3: rank, start, end
 * @property {boolean} pathSampled
 * @property {{name: string, steps: number[]}[]} rates  by 4: start, duration, bytes a
 *     second sent and received (null if not known)
 * @property {string[]} functions  of MPI, that get a colour
 * @property {string[]} routines   of the program, that get a colour
 *
 * @typedef {object} ThreadData
 * @property {number} thread
 * @property {number[]} calls    by 5: time since the start of the row before, span, the part of it
 *     between calls, calls (-1: one that never returned), label
 * @property {number[]} visits   the same
 * @property {number[]} samples  the same; a count above 1 is a mixture
 *
 * @typedef {object} LaneData
 * @property {number} rank
 * @property {number} start
 * @property {number} end
 * @property {ThreadData[]} threads
 * @property {number[]} gaps  by 2: start and end of what the timeline leaves out
 * @property {boolean} hidesThreads
 * @property {number} resolution  calls within this span may share a row
 * @property {number} sampleResolution
 *
 * @typedef {object} LabelData  as in views/charts/labels.h, with -1 for what is absent
 * @property {[string, string][]} names  function and place, region, or communicator
 * @property {number[]} list  by 5: name (of a sample, its state), frame, paths, last operation,
 *     operations
 * @property {number[]} operations  by 8: the one before, kind, part, peer, tag, bytes sent and
 *     received, communicator
 *
 * @typedef {object} DetailData  what some ranks did in a stretch of time
 * @property {number} from
 * @property {number} to
 * @property {LaneData[]} lanes
 * @property {LabelData} labels
 * @property {{event: number, owner: number, values: (?number)[]}[]} counts  in equal steps
 * @property {{total: number, rows: number[]}} messages  by 8: sender, its thread, receiver, its
 *     thread, start, duration, bytes, tag
 * @property {string[]} notes
 *
 * @typedef {object} CodeData  those that the rest refers to
 * @property {number[]} frames  by 5: number, parent, routine, line, whether callers are missing
 * @property {[number, string, string, string, number][]} routines  number, name, module, file,
 *     origin (0: the program's own, 1: a library's, 2: the system's)
 *
 * @typedef {object} FlameData
 * @property {number} rank  -1 for the job
 * @property {?number[]} rows  by 5: frame, state, MPI function, whether it sums small ones, time
 * @property {boolean} hasMpi
 *
 * @typedef {object} SourceListing
 * @property {number} routine
 * @property {number} self
 * @property {number} total
 * @property {string} absent  why it has no text
 * @property {[number, number, number, ?string][]} lines  number, own time, total time, text
 *
 * @typedef {object} Names
 * @property {string[]} nodes
 * @property {string[]} functions
 * @property {{name: string, unit: string, isOfNode: boolean, isLevel: boolean}[]} events
 * @property {string[]} states
 * @property {string[]} operations
 *
 * @typedef {object} Column
 * @property {string} name
 * @property {string} heading
 * @property {string} unit
 * @property {string} meaning
 * @property {boolean} orders  the rows fall by it
 * @property {boolean} [isHidden]
 *
 * @typedef {string | number | null} Value
 * @typedef {{value: number, unit: string, estimate: boolean, detail: Cell}} MarkedValue
 * @typedef {Value | MarkedValue} Cell
 *
 * @typedef {object} Table
 * @property {?string} name    in mpitally query
 * @property {string} title
 * @property {string} about
 * @property {number} tab      its place among the tabs; 0 is in the menu
 * @property {boolean} ofEnding  it is shown beside the findings
 * @property {Column[]} columns
 * @property {number} total    rows before any were left out
 * @property {Cell[][]} rows
 * @property {Lines} remarks
 *
 * @typedef {object} Report
 * @property {boolean} isServed  mpitally view can give more
 * @property {Summary} summary
 * @property {Names} names
 * @property {Charts} charts
 * @property {Table[]} tables
 * @property {?Timeline} timeline
 * @property {?DetailData} detail
 * @property {FlameData[]} flames
 * @property {SourceListing[]} listings
 * @property {CodeData} code
 */

/** @type {Report} */
const report = JSON.parse(String(document.getElementsByTagName("script")[0].textContent));

const figures = new Map(report.summary.figures);
/**
 * 0 if it was not measured.
 * @param {string} key
 */
const figure = key => Number(figures.get(key));

/** @param {number[]} flat @param {number} width */
function rowsOf(flat, width) {
    return Array.from({length: flat.length / width}, (_, i) =>
        flat.slice(i * width, (i + 1) * width));
}

/**
 * The first row for which `isPast` holds, as it does for all that follow.
 * @template Row
 * @param {Row[]} rows @param {(row: Row) => boolean} isPast
 */
function firstRow(rows, isPast) {
    let low = 0, high = rows.length;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (isPast(rows[middle]))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/** @param {number} value @param {number} least @param {number} most */
const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
