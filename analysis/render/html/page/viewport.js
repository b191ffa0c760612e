/* The timeline's geometry: which stretch of time is in view, and what lies at a point. */

/**
 * @typedef {{start: number, end: number, inside: number, count: number, label: number}} Block
 * @typedef {{rank: number, thread: number, start: number, end: number, calls: Block[],
 *            visits: Block[]}} Strand  a thread's part of its rank's lane
 * @typedef {{x0: number, y0: number, x1: number, y1: number, row: number[]}} Arrow
 */

/** @param {number[]} flat @returns {Block[]} */
function blocksOf(flat) {
    let start = 0;
    return rowsOf(flat, 5).map(([step, span, between, count, index]) => {
        start += step;
        return {start, end: start + span, inside: span - between, count, label: index};
    });
}

/**
 * The first block that ends at or after a time.
 * @param {Block[]} blocks @param {number} time
 */
function firstBlock(blocks, time) {
    let low = 0, high = blocks.length;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (blocks[middle].end < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/** @param {Arrow} arrow @param {number} x @param {number} y */
function distanceToArrow({x0, y0, x1, y1}, x, y) {
    const dx = x1 - x0, dy = y1 - y0;
    const along = Math.max(0, Math.min(1, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy)));
    return Math.hypot(x0 + along * dx - x, y0 + along * dy - y);
}

const LANES_LEFT = 74, LANES_TOP = 22, RATES_HEIGHT = 96;

class Viewport {
    /** @param {Timeline} timeline @param {?Detail} detail */
    constructor(timeline, detail) {
        this.timeline = timeline;
        this.labels = detail ? detail.labels : [];
        this.messages = rowsOf(timeline.messages.rows, 7);
        this.path = rowsOf(timeline.path, 3);
        /**
         * By lane.
         * @type {Strand[][]}
         */
        this.strands = Array.from({length: timeline.lanes}, () => []);
        for (const lane of detail ? detail.lanes : [])
            this.strands[lane.rank].push({...lane, calls: blocksOf(lane.calls),
                                          visits: blocksOf(lane.visits)});
        this.functions = detail ? detail.functions : [];
        const threads = Math.max(1, ...this.strands.map(strands => strands.length));
        this.laneHeight =
            Math.floor(Math.max(4, Math.min(30 + 14 * threads, 520 / timeline.lanes)));
        this.laneGap = this.laneHeight >= 24 ? 4 : this.laneHeight >= 8 ? 1 : 0;
        this.bottom = LANES_TOP + timeline.lanes * this.laneHeight;
        this.from = 0;
        this.to = timeline.length;
        this.width = 1;
        this.showsCalls = false;
        /**
         * The messages in view, if they are drawn.
         * @type {Arrow[]}
         */
        this.arrows = [];
        /**
         * By 4, as in Timeline.
         * @type {number[][]}
         */
        this.rates = [];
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
     * The top and height of a rank's lane, or of one thread's part.
     * @param {number} rank
     */
    band(rank, thread = -1) {
        const lane = Math.floor(rank / this.timeline.group), strands = this.strands[lane];
        const top = LANES_TOP + lane * this.laneHeight, height = this.laneHeight - this.laneGap;
        const place = this.showsCalls ? strands.findIndex(each => each.thread === thread) : -1;
        return place < 0 ? {top, height} : {top: top + place * height / strands.length,
                                            height: height / strands.length};
    }

    /** @param {number} rank */
    middle(rank, thread = -1) {
        const {top, height} = this.band(rank, thread);
        return top + height / 2;
    }

    /**
     * Puts this stretch in view, as far as the run allows.
     * @param {number} from @param {number} span
     */
    show(from, span) {
        const length = this.timeline.length;
        span = Math.min(length, Math.max(span, 100));
        this.from = Math.max(0, Math.min(from, length - span));
        this.to = this.from + span;
    }

    /**
     * Keeps `time` where it is.
     * @param {number} factor
     */
    zoom(factor, time = (this.from + this.to) / 2) {
        const span = Math.max(100, (this.to - this.from) / factor);
        this.show(time - span * (time - this.from) / (this.to - this.from), span);
    }

    /**
     * Percentages of compute, MPI and waiting.
     * @param {number} lane @param {number} bin
     */
    shares(lane, bin) {
        const at = 3 * (lane * this.timeline.bins + bin);
        return bin < this.timeline.bins ? this.timeline.shares.slice(at, at + 3) : [0, 0, 0];
    }

    /** @param {number} lane @param {number} time */
    explainBin(lane, time) {
        const {binWidth, group} = this.timeline;
        const shares = this.shares(lane, Math.floor(time / binWidth));
        const lines = shares.flatMap((share, i) => share ? [`${share}% ${STATES[i][1]}`] : []);
        return [`${ranksText(lane, group)}, ${timeText(binWidth)} around ${timeText(time)}`,
                ...(lines.length ? lines : ["not recorded"])].join("\n");
    }

    /** @param {Strand} strand @param {number} time */
    explainStrand(strand, time) {
        const slack = (this.to - this.from) / this.width;
        const next = firstBlock(strand.calls, time - slack), call = strand.calls[next];
        const visit = strand.visits[firstBlock(strand.visits, time)];
        const lines = [];
        if (call && call.start <= time + slack) {
            const [name, place] = this.labels[call.label], spent = timeText(call.inside);
            lines.push(call.count > 1 ? `${countText(call.count)} calls, ${spent} in MPI` :
                       call.count < 0 ? `${name}, unfinished after ${spent}` : `${name}, ${spent}`);
            lines.push(call.count > 1 ? `the longest is ${name}` : "", place);
        } else if (time >= strand.start && time <= strand.end) {
            const since = next ? strand.calls[next - 1].end : strand.start;
            lines.push(`outside MPI, ${timeText((call ? call.start : strand.end) - since)}`);
        }
        if (visit && visit.start <= time)
            lines.push(`in the region ${this.labels[visit.label][0]}`);
        lines.push(`rank ${strand.rank}, thread ${strand.thread}`);
        return lines.filter(Boolean).join("\n");
    }

    /** @param {number} time */
    explainRate(time) {
        const step = this.rates.find(([start, span]) => time >= start && time < start + span);
        return !step ? "" : [`mean over ${timeText(step[1])}`, ...["sent", "received"].flatMap(
            (name, i) => step[2 + i] === null ? [] :
                [`${name} ${bytesText(step[2 + i])}/s`])].join("\n");
    }

    /** @param {number} x @param {number} y */
    explain(x, y) {
        if (x < LANES_LEFT || x > LANES_LEFT + this.width || y < LANES_TOP)
            return "";
        if (y >= this.bottom)
            return this.explainRate(this.time(x));
        const arrow = this.arrows.find(each => distanceToArrow(each, x, y) < 2.5);
        if (arrow) {
            const [sender, , receiver, , , duration, bytes] = arrow.row;
            return `rank ${sender} → rank ${receiver}\n${bytesText(bytes)}\n` +
                   `received ${timeText(duration)} after the send began`;
        }
        const place = (y - LANES_TOP) / this.laneHeight, strands = this.strands[Math.floor(place)];
        return this.showsCalls && strands.length
            ? this.explainStrand(strands[Math.floor(place % 1 * strands.length)], this.time(x))
            : this.explainBin(Math.floor(place), this.time(x));
    }
}
