/* The data that the C code puts in the page. Times are nanoseconds, null was not measured, and
 * long lists are flat: "by 3" means that each three numbers are a row. */

/**
 * @typedef {object} Finding
 * @property {string} headline
 * @property {string} evidence
 * @property {string} place
 * @property {string} advice
 * @property {?number} gain
 * @property {?number} rank
 *
 * @typedef {object} Summary
 * @property {string} command
 * @property {string} library
 * @property {string} version
 * @property {number} ranks
 * @property {number} nodes
 * @property {boolean} complete
 * @property {boolean} running
 * @property {?number} launched
 * @property {?number} wall
 * @property {?number} overhead
 * @property {?number} messages
 * @property {?number} bytes
 * @property {Record<"parallel" | "balance" | "communication" | "serialisation" | "transfer",
 *                   ?number> & {estimated: boolean}} efficiency
 * @property {Finding[]} findings
 * @property {{text: string, gap: boolean}[]} notes
 *
 * @typedef {object} RankBar
 * @property {number[]} parts  means of compute, MPI without waiting, waiting, and the rest
 * @property {number} busiest  the rank with the most compute
 * @property {number} most     its compute
 *
 * @typedef {object} Matrix
 * @property {number} count    ranks or nodes
 * @property {number} group    how many share a cell
 * @property {number[]} cells  by 4: sender, receiver, messages, bytes
 * @property {string[]} names  of each group's first node
 *
 * @typedef {object} Charts
 * @property {{group: number, bars: (?RankBar)[]}} ranks
 * @property {Matrix} rankMatrix
 * @property {Matrix} nodeMatrix
 * @property {number[]} sizes  by 3: least size, messages, bytes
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
 * @property {{name: string, steps: number[]}[]} rates  by 4: start, duration, bytes sent and
 *     received (-1 if not known)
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
 * @property {[string, ?string][]} labels  function and place, or region
 *
 * @typedef {object} Table
 * @property {string} title
 * @property {string} about
 * @property {string} columns  "heading:kind|heading:kind"
 * @property {number} key      the column that the rows fall by
 * @property {number} total    rows before any were left out
 * @property {(string | number | null)[][]} rows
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

/** @param {number[]} flat @param {number} width */
function rowsOf(flat, width) {
    return Array.from({length: flat.length / width}, (_, i) =>
        flat.slice(i * width, (i + 1) * width));
}
