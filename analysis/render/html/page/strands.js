/* Draws a thread's calls, regions and samples, and the stacks of one thread below the lanes. */

const DIMMED = 0.25, STACK_ROW = 16, MOST_STACK_ROWS = 12;

/** @typedef {(label: Label) => string[]} Dress  gives a colour and a name */

/** @param {Label} label */
const sampleName = ({frame}) => frame ? ownRoutine(frame.chain).name : "";

/**
 * How a mode shows calls and samples, and its legend.
 * @param {Viewport} port @returns {{call: Dress, sample: Dress, legend: string[][]}}
 */
function dressing({mode, timeline, rows}) {
    /** @param {string[]} names @param {string} name @param {string} otherwise */
    const ink = (names, name, otherwise) =>
        names.includes(name) ? `call${names.indexOf(name)}` : otherwise;
    const listed = (/** @type {string[]} */ names) => names.map((name, i) => [`call${i}`, name]);
    const idle = rows.some(({lane}) => lane && lane.strands.length > 1) ? [DOING.idle] : [];
    if (mode === "States") {
        const seen = new Set(rows.flatMap(({lane}) => lane ? [lane.detail] : [])
            .filter((detail, i, all) => all.indexOf(detail) === i)
            .flatMap(detail => detail.labels[1].flatMap(label => label.name)));
        return {call: ({name}) => ["mpi", name],
                sample: label => [DOING[label.name][0], sampleName(label)],
                legend: Object.keys(DOING).filter(name => seen.has(name) || /user|mpi/.test(name))
                    .map(name => DOING[name])};
    }
    /** @param {(name: string) => string} busy @returns {Dress} */
    const sample = busy => label => label.name === "idle" ? ["idle", ""]
        : [busy(sampleName(label)), sampleName(label)];
    if (mode === "Functions")
        return {call: ({name}) => ["other", name],
                sample: sample(name => ink(timeline.routines, name, "compute")),
                legend: [...listed(timeline.routines), ["compute", "other code"], ...idle,
                         ["other", "MPI"]]};
    return {call: ({name}) => [ink(timeline.functions, name, "other"), name],
            sample: sample(() => "compute"),
            legend: [STATES[0], ...idle, ...listed(timeline.functions), ["other", "other MPI"]]};
}

/**
 * Working a label's look out is slow, and a view has few.
 * @param {Dress} dress @returns {Dress}
 */
function remembered(dress) {
    /** @type {Map<Label, string[]>} */
    const known = new Map();
    return label => {
        const look = known.get(label) || dress(label);
        known.set(label, look);
        return look;
    };
}

/**
 * Blocks narrower than a pixel are summed into their pixel, which takes the colour of its longest.
 * @param {Pen} pen @param {Viewport} port @param {Block[]} blocks @param {number} top
 * @param {number} height @param {Dress} dress
 */
function paintBlocks(pen, port, blocks, top, height, dress) {
    const perNs = port.width / (port.to - port.from);
    /** @type {{x: number, covered: number, longest: ?Block}} */
    let pixel = {x: 0, covered: 0, longest: null};
    /** @param {number} x @param {number} width @param {number} share @param {Block} block */
    function fill(x, width, share, {label, count}) {
        const [ink, name] = dress(label), isDim = port.mark && !port.mark.has(label);
        pen.globalAlpha = Math.min(1, 0.25 + 0.75 * share) * (isDim ? DIMMED : 1);
        namedBox(pen, ink, count > 1 ? "" : name, x, top, width, height);
        pen.globalAlpha = 1;
    }
    const flush = () => pixel.longest && fill(pixel.x, 1, pixel.covered, pixel.longest);
    for (let i = firstBlock(blocks, port.from); i < blocks.length; i++) {
        const block = blocks[i], [x, width] = port.across(block.start, block.end);
        if (block.start > port.to)
            break;
        if (width >= 1) {
            fill(x, width, block.inside / (block.end - block.start), block);
            continue;
        }
        if (Math.floor(x) !== pixel.x) {
            flush();
            pixel = {x: Math.floor(x), covered: 0, longest: null};
        }
        pixel.covered += block.inside * perNs;
        if (!pixel.longest || block.inside > pixel.longest.inside)
            pixel.longest = block;
    }
    flush();
}

/**
 * The stretches in view in which a rank was recorded.
 * @param {Viewport} port @param {Row} row @param {Lane} lane
 */
function recordedStretches(port, row, lane) {
    const {binWidth, group} = port.timeline, {from: first, to: last} = lane.detail.data;
    const from = Math.max(lane.start, port.from, first), to = Math.min(lane.end, port.to, last);
    const gaps = [...lane.leftOut];
    // A pause shows only in the bins.
    for (let time = from - (from - port.timeline.from) % binWidth; group === 1 && time < to;
         time += binWidth)
        if (!port.shares(row, time + binWidth / 2).some(Boolean))
            gaps.push([time, time + binWidth]);
    const stretches = [];
    let start = from;
    for (const [gapStart, gapEnd] of [...gaps.sort((a, b) => a[0] - b[0]), [to, to]]) {
        if (Math.min(gapStart, to) > start)
            stretches.push([start, Math.min(gapStart, to)]);
        start = Math.max(start, gapEnd);
    }
    return stretches;
}

/**
 * When its stack was seen: at its end, or for a wait for a core at that of the running after it.
 * @param {Block[]} samples @param {number} index
 */
function sampleInstant(samples, index) {
    const {end, label} = samples[index], next = samples[index + 1];
    return label.name === "preempted" && next?.start === end && next.label.frame === label.frame
        ? next.end : end;
}

/**
 * A sample stands for the time outside MPI since the one before, which may lie on the other side of
 * calls. Once that can be seen, it is drawn only in the stretch of work in which it was taken.
 * @param {Viewport} port @param {Strand} strand @returns {Block[]}
 */
function samplesInView(port, {samples, calls, leftOut}) {
    const visible = 12 * (port.to - port.from) / port.width;
    /** @type {Block[]} */
    const placed = [];
    for (let i = Math.max(firstBlock(samples, port.from) - 1, 0);
         i < samples.length && !(samples[i - 1]?.end > port.to); i++) {
        let {start, end} = samples[i];
        const reach = 3 * (end - start), instant = sampleInstant(samples, i);
        start = Math.max(start - reach, placed.length ? placed[placed.length - 1].end : start);
        if (reach >= 3 * visible && samples[i].count === 1) {
            const next = firstRow(calls, call => call.end > instant);
            const isLast = !(samples[i + 1]?.end <= calls[next]?.start) && end === instant;
            start = Math.max(start, next ? calls[next - 1].end : start);
            end = isLast && calls[next] ? clamp(calls[next].start, end, end + reach) : end;
        }
        const gap = firstRow(leftOut, ([, gapEnd]) => gapEnd > instant);
        start = Math.max(start, gap ? leftOut[gap - 1][1] : start);
        end = Math.min(end, leftOut[gap] ? Math.max(leftOut[gap][0], instant) : end);
        if (start < end)
            placed.push({...samples[i], start, end});
    }
    return placed;
}

/**
 * With neighbours that look alike as one.
 * @param {Viewport} port @param {Strand} strand @param {Dress} dress
 */
function sampleRuns(port, strand, dress) {
    const least = 2 * (port.to - port.from) / port.width;
    /** @param {Label} label */
    const look = label => `${dress(label)} ${port.mark && port.mark.has(label)}`;
    /** @type {Block[]} */
    const runs = [];
    for (const {start, end, label} of samplesInView(port, strand)) {
        const last = runs[runs.length - 1];
        if (last && start - last.end < least && look(last.label) === look(label))
            Object.assign(last, {end, inside: end - last.start});
        else
            runs.push({start, end, inside: end - start, count: 1, label});
    }
    return runs.filter(({end}) => end > port.from);
}

/** @param {Pen} pen @param {Viewport} port @param {Row} row @param {Dress[]} dresses */
function paintStrands(pen, port, row, [call, sample]) {
    const lane = /** @type {Lane} */ (row.lane);
    for (const strand of lane.strands) {
        const band = port.band(row, strand.thread);
        const top = band.top, whole = band.height - (band.height > 12 ? 1 : 0);
        const height = whole - (strand.visits.length && whole >= 30 ? 13 : 0);
        const isPlain = !strand.samples.length || strand.calls.length;
        const isNamed = port.mode !== "Calls" && strand.samples.length;
        pen.globalAlpha = port.mark || isNamed ? DIMMED : 1;
        for (const [start, end] of isPlain ? recordedStretches(port, row, lane) : [])
            box(pen, "compute", port.x(start), top, port.x(end) - port.x(start), height);
        pen.globalAlpha = 1;
        paintBlocks(pen, port, sampleRuns(port, strand, sample), top, height, sample);
        if (port.mark)
            eraseCalls(pen, port, strand, top, height);
        paintBlocks(pen, port, strand.calls, top, height, call);
        if (height < whole)
            paintBlocks(pen, port, strand.visits, top + height, whole - height,
                        ({name}) => ["line", name]);
    }
}

/**
 * A dimmed call must not let the sample below it show.
 * @param {Pen} pen @param {Viewport} port @param {Strand} strand @param {number} top
 * @param {number} height
 */
function eraseCalls(pen, port, {calls}, top, height) {
    for (let i = firstBlock(calls, port.from); calls[i]?.start <= port.to; i++) {
        const [x, width] = port.across(calls[i].start, calls[i].end);
        if (width >= 1 && calls[i].count <= 1)
            box(pen, "card", x, top, width, height);
    }
}

/**
 * What a thread's stack was at a time: in a call, else by its sample.
 * @param {Block[]} calls @param {Block[]} samples @param {number} time
 */
function stackAt(calls, samples, time) {
    const call = blockAt(calls, time);
    if (call && 2 * call.inside >= call.end - call.start)
        return {block: call, isCall: true};
    const sample = blockAt(samples, time);
    return sample ? {block: sample, isCall: false} : null;
}

/** @typedef {{key: unknown, ink: string, name: string, x: number, width: number}} StackBox */

/**
 * The boxes of a thread's stacks over time, by depth.
 * @param {Viewport} port @param {Strand} strand
 */
function stackBoxes(port, strand) {
    /** @type {Map<Label, Omit<StackBox, "x" | "width">[]>} */
    const known = new Map();
    /** @param {Label} label @param {boolean} isCall */
    function column({name, frame}, isCall) {
        const chains = shownChainsTo(frame && frame.chain).map(chain =>
            ({key: chain, ink: routineInk(chain.routine), name: chain.routine.name}));
        const [ink, words] = isCall ? ["mpi", name] : DOING[name];
        const all = [...chains, ...(name === "user" ? [] : [{key: name, ink, name: words}])];
        // A deep stack keeps both its ends.
        if (all.length > MOST_STACK_ROWS)
            all.splice(3, all.length - MOST_STACK_ROWS + 1, {key: "…", ink: "line", name: "…"});
        return all;
    }
    const samples = samplesInView(port, strand);
    /** @type {StackBox[][]} */
    const depths = [];
    for (let x = LANES_LEFT; x < LANES_LEFT + port.width; x++) {
        const found = stackAt(strand.calls, samples, port.time(x + 0.5));
        const parts = !found ? []
            : known.get(found.block.label) || column(found.block.label, found.isCall);
        if (found)
            known.set(found.block.label, parts);
        let isSame = true;
        parts.forEach((part, depth) => {
            const boxes = depths[depth] = depths[depth] || [], last = boxes[boxes.length - 1];
            isSame = isSame && last?.key === part.key && last.x + last.width === x;
            if (isSame)
                last.width++;
            else
                boxes.push({...part, x, width: 1});
        });
    }
    return depths;
}

/** @param {Pen} pen @param {StackBox[][]} depths @param {number} top */
function paintStacks(pen, depths, top) {
    depths.forEach((boxes, depth) => boxes.forEach(({ink, name, x, width}) =>
        namedBox(pen, ink, name, x, top + depth * STACK_ROW, width, STACK_ROW - 1)));
}
