/* What ranks did, call by call: the part that the page holds, and what its server can add. */

/**
 * @typedef {object} Label
 * @property {string} name   of an MPI function, a region or a state
 * @property {string} place
 * @property {?Frame} frame
 * @property {number} paths  0 if the frame is the call's own; else its site has so many
 * @property {number} operations
 * @property {() => number[][]} listOperations  kind, part, peer, tag, sent, received, communicator
 * @typedef {{start: number, end: number, inside: number, count: number, label: Label}} Block
 * @typedef {{rank: number, thread: number, calls: Block[], visits: Block[],
 *            samples: Block[], leftOut: number[][]}} Strand
 * @typedef {LaneData & {strands: Strand[], leftOut: number[][], detail: Detail}} Lane
 */

class Detail {
    /** @param {DetailData} data */
    constructor(data) {
        this.data = data;
        this.messages = rowsOf(data.messages.rows, 8);
        /** @type {Map<number, Lane>} */
        this.lanes = new Map();
        /** @type {Label[][]} those of calls and regions, and those of samples */
        this.labels = [[], []];
        for (const lane of data.lanes) {
            const leftOut = rowsOf(lane.gaps, 2);
            const strands = lane.threads.map(({thread, calls, visits, samples}) => ({
                rank: lane.rank, thread, calls: this.blocks(calls, 0),
                visits: this.blocks(visits, 0), samples: this.blocks(samples, 1), leftOut}));
            this.lanes.set(lane.rank, {...lane, strands, leftOut, detail: this});
        }
    }

    /** @param {number} index @param {number} isOfSample @returns {Label} */
    makeLabel(index, isOfSample) {
        const {names, list, operations: flat} = this.data.labels;
        const [what, frame, paths, last, operations] = list.slice(5 * index, 5 * index + 5);
        const [name, place] = isOfSample ? [report.names.states[what], ""] : names[what];
        function listOperations() {
            const rows = [];
            for (let at = last; at >= 0; at = flat[8 * at])
                rows.unshift(flat.slice(8 * at + 1, 8 * at + 8));
            return rows;
        }
        return {name, place, frame: stackFrames.get(frame) || null, paths, operations,
                listOperations};
    }

    /** @param {number[]} flat @param {number} areSamples @returns {Block[]} */
    blocks(flat, areSamples) {
        const labels = this.labels[areSamples];
        let start = 0;
        return rowsOf(flat, 5).map(([step, span, between, count, index]) => {
            start += step;
            labels[index] = labels[index] || this.makeLabel(index, areSamples);
            return {start, end: start + span, inside: span - between, count, label: labels[index]};
        });
    }

    /** @param {number} from @param {number} to */
    covers(from, to) {
        return this.data.from <= from && this.data.to >= to;
    }
}

/**
 * The first that ends at or after a time.
 * @param {Block[]} blocks @param {number} time
 */
const firstBlock = (blocks, time) => firstRow(blocks, block => block.end >= time);

/** @param {Block[]} blocks @param {number} time @returns {Block | undefined} */
function blockAt(blocks, time) {
    const block = blocks[firstRow(blocks, each => each.end > time)];
    return block && block.start <= time ? block : undefined;
}

/**
 * The start and end of what a rank's timeline leaves out around a time.
 * @param {Strand} strand @param {number} time
 */
const gapAt = ({leftOut}, time) => leftOut.find(([start, end]) => time > start && time < end);

/**
 * The newest first; the last is the page's own.
 * @type {Detail[]}
 */
const details = report.detail ? [new Detail(report.detail)] : [];
const KEPT_DETAILS = 4;

/**
 * The finest that has all of that stretch, else any.
 * @param {number} rank @param {number} from @param {number} to
 */
function laneOf(rank, from, to) {
    const span = (/** @type {Detail} */ {data}) => data.to - data.from;
    const having = details.filter(detail => detail.lanes.has(rank));
    const [best] = [...having.filter(detail => detail.covers(from, to))
        .sort((a, b) => span(a) - span(b)), ...having];
    return best && best.lanes.get(rank);
}

/** What went wrong with the last request, or "". */
let serverTrouble = "";
let openRequests = 0;

/**
 * null if it fails.
 * @param {string} name @param {Record<string, number>} query
 */
async function ask(name, query) {
    document.body.setAttribute("aria-busy", String(++openRequests > 0));
    try {
        const answer = await fetch(`${name}?${Object.entries(query).map(
            ([key, value]) => `${key}=${Math.round(value)}`).join("&")}`);
        if (!answer.ok)
            throw new Error(await answer.text());
        const {part, code} = await answer.json();
        learnCode(code);
        serverTrouble = "";
        return part;
    } catch (error) {
        serverTrouble = `mpitally view gave no more (${/** @type {Error} */ (error).message}).`;
        return null;
    } finally {
        document.body.setAttribute("aria-busy", String(--openRequests > 0));
    }
}

/** @param {number} first @param {number} last @param {number} from @param {number} to */
async function fetchDetail(first, last, from, to) {
    const data = await ask("detail", {first, last, from: Math.floor(from), to: Math.ceil(to)});
    if (data) {
        details.unshift(new Detail(data));
        details.splice(KEPT_DETAILS, details.length - KEPT_DETAILS - 1);
    }
}

/**
 * Runs one request at a time and none twice in a row, and then shows what came.
 * @returns {(key: string, request: () => Promise<void>) => void}
 */
function requester() {
    let last = "", isBusy = false;
    return (key, request) => {
        if (!report.isServed || isBusy || key === last)
            return;
        [last, isBusy] = [key, true];
        request().then(() => {
            isBusy = false;
            refresh();
        });
    };
}

const requestDetail = requester();

/** @param {number[]} ranks @param {number} from @param {number} to */
function wantDetail(ranks, from, to) {
    const {from: start, to: end} = /** @type {Timeline} */ (report.timeline), span = to - from;
    const isEnough = details.some(detail => detail.covers(from, to) &&
        detail.data.to - detail.data.from <= 3 * span &&
        ranks.every(rank => detail.lanes.has(rank)));
    const wanted = [ranks[0], ranks[ranks.length - 1],
                    Math.max(start, from - span / 2), Math.min(end, to + span / 2)];
    if (!isEnough)
        requestDetail(String(wanted),
                      () => fetchDetail(wanted[0], wanted[1], wanted[2], wanted[3]));
}
