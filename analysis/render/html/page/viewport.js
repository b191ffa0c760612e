/* The timeline's geometry: which ranks and which stretch of time are in view, and where. */

const LANES_LEFT = 84, LANES_TOP = 22, STEPS_HEIGHT = 18, LEAST_SPAN = 100;

/**
 * The part of the view that shows this stretch, as far as the run allows.
 * @param {number} start @param {number} wanted
 */
function viewOfTime(start, wanted) {
    const whole = /** @type {Timeline} */ (report.timeline), length = whole.to - whole.from;
    const span = Math.round(clamp(wanted, Math.min(LEAST_SPAN, length), length));
    const from = Math.round(clamp(start + (wanted - span) / 2, whole.from, whole.to - span));
    return span < length ? {from, to: from + span} : {from: null, to: null};
}

function timeInView() {
    const whole = /** @type {Timeline} */ (report.timeline);
    const start = viewNumber("from", whole.from), end = viewNumber("to", whole.to);
    const {from, to} = viewOfTime(start, end > start ? end - start : whole.to - whole.from);
    return from === null ? {from: whole.from, to: whole.to} : {from, to};
}

/**
 * Keeps `time` where it is.
 * @param {number} factor @param {number} [time]
 */
function zoomTime(factor, time) {
    const {from, to} = timeInView(), span = Math.max(LEAST_SPAN, (to - from) / factor);
    const moment = viewNumber("moment", NaN);
    const fixed = time !== undefined ? time : moment > from && moment < to ? moment
        : (from + to) / 2;
    setView(viewOfTime(fixed - span * (fixed - from) / (to - from), span));
}

/** @param {number} share  of the time in view */
function panTime(share) {
    const {from, to} = timeInView();
    setView(viewOfTime(from + share * (to - from), to - from));
}

/** The main loop's, by 7 as in Charts. */
const loopSteps = rowsOf(report.charts.steps, 7).filter(([, count]) => count > 0);

/**
 * @typedef {{first: number, last: number, top: number, lane: Lane | undefined}} Row  one rank, or
 *     the ranks that share a row of the bins
 * @typedef {{x0: number, y0: number, x1: number, y1: number, row: number[]}} Arrow
 */

class Viewport {
    /** @param {Timeline} timeline @param {string} mode @param {number} width  of the canvas */
    constructor(timeline, mode, width) {
        const {from, to} = timeInView(), ranks = ranksInView(), {group} = timeline;
        this.timeline = timeline;
        this.from = from;
        this.to = to;
        this.width = width - LANES_LEFT;
        this.mark = currentMark();
        this.hasSingleRanks = ranks.length <= MOST_SINGLE_RANKS;
        const firsts = this.hasSingleRanks ? ranks
            : [...new Set(ranks.map(rank => rank - rank % group))];
        const lanes = firsts.map(rank => this.hasSingleRanks ? laneOf(rank, from, to) : undefined);
        const threads = Math.max(1, ...lanes.map(lane => lane ? lane.strands.length : 1));
        this.laneHeight = Math.floor(clamp(480 / firsts.length, 4, 30 + 14 * threads));
        this.laneGap = this.laneHeight >= 24 ? 4 : this.laneHeight >= 8 ? 1 : 0;
        this.top = LANES_TOP + (loopSteps.length ? STEPS_HEIGHT : 0);
        this.bottom = this.top + firsts.length * this.laneHeight;
        /** @type {Row[]} */
        this.rows = firsts.map((first, i) => ({
            first, last: this.hasSingleRanks ? first : Math.min(first + group, WORLD) - 1,
            top: this.top + i * this.laneHeight, lane: lanes[i]}));
        // The bins of a large job have no single ranks.
        const wantsDetail = group > 1 || this.mark || to - from < (timeline.to - timeline.from) / 6;
        this.mode = !lanes.some(Boolean) ? "Waiting"
            : mode !== "Automatic" ? mode : wantsDetail ? "Calls" : "Waiting";
        /** @type {Arrow[]} the messages in view, if they are drawn */
        this.arrows = [];
    }

    /** @param {number} time */
    x(time) {
        return LANES_LEFT + (time - this.from) * this.width / (this.to - this.from);
    }

    /** @param {number} x */
    time(x) {
        return this.from + (x - LANES_LEFT) * (this.to - this.from) / this.width;
    }

    /**
     * The left and the width of a stretch, cut to the view.
     * @param {number} start @param {number} end
     */
    across(start, end) {
        const left = this.x(Math.max(start, this.from));
        return [left, Math.max(0, this.x(Math.min(end, this.to)) - left)];
    }

    /** @param {number} rank @returns {Row | undefined} */
    rowOf(rank) {
        const row = this.rows[firstRow(this.rows, each => each.last >= rank)];
        return row && row.first <= rank ? row : undefined;
    }

    /**
     * The threads that a row is drawn as; none if it is drawn from the bins.
     * @param {Row} row
     */
    strands({lane}) {
        return lane && this.mode !== "Waiting" ? lane.strands : [];
    }

    /**
     * The top and height of a row, or of one thread's part.
     * @param {Row} row
     */
    band(row, thread = -1) {
        const strands = this.strands(row), height = this.laneHeight - this.laneGap;
        const place = strands.findIndex(each => each.thread === thread);
        return place < 0 ? {top: row.top, height}
            : {top: row.top + place * height / strands.length, height: height / strands.length};
    }

    /**
     * NaN if it is not in view.
     * @param {number} rank
     */
    middle(rank, thread = -1) {
        const row = this.rowOf(rank), band = row && this.band(row, thread);
        return band ? band.top + band.height / 2 : NaN;
    }

    /** @param {number} y @returns {{row: Row | undefined, strand: Strand | undefined}} */
    at(y) {
        const row = this.rows[Math.floor((y - this.top) / this.laneHeight)];
        const strands = !row || !row.lane ? [] : row.lane.strands;
        const share = this.mode === "Waiting" ? 0 : (y - this.top) % this.laneHeight /
            (this.laneHeight - this.laneGap);
        return {row,
                strand: strands[Math.min(Math.floor(share * strands.length), strands.length - 1)]};
    }

    /**
     * The call that a pixel shows: the one that fills most of it. Very near is enough.
     * @param {Strand} strand @param {number} x @returns {Block | undefined}
     */
    callAt({calls}, x) {
        for (const reach of [0, 1, 2]) {
            const from = this.time(Math.floor(x) - reach),
                to = this.time(Math.floor(x) + 1 + reach);
            let best, most = -1;
            for (let i = firstBlock(calls, from); i < calls.length && calls[i].start < to; i++) {
                const {start, end, inside} = calls[i];
                const filled =
                    (Math.min(end, to) - Math.max(start, from)) * inside / (end - start || 1);
                if (filled > most && (!reach || this.x(end) - this.x(start) < 3))
                    [best, most] = [calls[i], filled];
            }
            if (best)
                return best;
        }
        return undefined;
    }

    /**
     * Percentages of compute, MPI and waiting.
     * @param {Row} row @param {number} time
     */
    shares({first}, time) {
        const {from, binWidth, bins, group, shares} = this.timeline;
        const bin = Math.floor((time - from) / binWidth);
        const at = 3 * (Math.floor(first / group) * bins + bin);
        return bin >= 0 && bin < bins ? shares.slice(at, at + 3) : [0, 0, 0];
    }

    /** The thread that is selected, or else the chief rank's first. */
    chiefStrand() {
        const lane = laneOf(chiefRank(), this.from, this.to), thread = viewNumber("thread", 0);
        return lane && (lane.strands.find(each => each.thread === thread) || lane.strands[0]);
    }
}
