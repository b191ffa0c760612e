/* The data that the C code puts in the page. Times are nanoseconds, null was not measured, and
 * long lists are flat: "by 3" means that each three numbers are a row. */

/**
 * @typedef {object} Finding
 * @property {string} headline
 * @property {string} evidence
 * @property {string} place
 * @property {string} advice
 * @property {string} gain
 * @property {number} rank  -1 if no rank is at fault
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
 * @property {Lines} headlines
 * @property {Finding[]} findings
 * @property {boolean} opensWithEnding  the first finding is a crash or a hang
 * @property {string} noFindings  what to say if there is none
 * @property {{text: string, gap: boolean}[]} notes
 *
 * @typedef {object} Matrix
 * @property {number} count    ranks or nodes
 * @property {number} group    how many share a cell
 * @property {number[]} cells  by 6: sender, receiver, messages and bytes, then those two of
 *     one-sided transfers
 * @property {string[]} names  of each group's first node
 *
 * @typedef {object} Charts
 * @property {{group: number, bars: number[]}} ranks  by 6: means of compute, MPI without waiting,
 *     waiting and the rest; the rank with the most compute (null: no trace); its compute
 * @property {Matrix} rankMatrix
 * @property {Matrix} nodeMatrix
 * @property {number[]} sizes  by 4: least and greatest size, messages, bytes
 *
 * @typedef {object} Timeline
 * @property {number} length
 * @property {number} lanes
 * @property {number} group     ranks in a lane
 * @property {number} bins      in a lane
 * @property {number} binWidth
 * @property {number[]} shares  by 3, lane after lane: percent of compute, MPI and waiting
 * @property {number[]} path    by 3: rank, start, end
 * @property {boolean} pathSampled
 * @property {{total: number, rows: number[]}} messages  by 7: sender, its thread, receiver, its
 *     thread, start, duration, bytes
 * @property {{name: string, steps: number[]}[]} rates  by 4: start, duration, bytes a
 *     second sent and received (null if not known)
 *
 * @typedef {object} ThreadDetail
 * @property {number} rank
 * @property {number} thread
 * @property {number} start
 * @property {number} end
 * @property {number[]} calls   by 5: time since the start of the row before, span, the part of it
 *     between calls, calls (-1: one that never returned), label
 * @property {number[]} visits  the same
 *
 * @typedef {object} Detail
 * @property {number} resolution  calls within this span may share a row
 * @property {ThreadDetail[]} lanes
 * @property {[string, string][]} labels  function and place, or region
 * @property {string[]} functions  those that get a colour
 *
 * @typedef {object} Column
 * @property {string} name
 * @property {string} heading
 * @property {string} unit
 * @property {string} meaning
 * @property {boolean} orders  the rows fall by it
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
 * @property {Summary} summary
 * @property {Charts} charts
 * @property {Table[]} tables
 * @property {?Timeline} timeline
 * @property {?Detail} detail
 * @property {string[]} timelineNotes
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
