/* What is marked on the timeline: a function, a call site or a region. */

/** The mark, or null if there is none. */
function currentMark() {
    const [name, place] = [viewText("mark"), viewText("site")];
    const under = stackFrames.get(viewNumber("under", -1));
    if (!name && !place)
        return null;
    /** @type {Map<Label, boolean>} */
    const known = new Map();
    /** @param {Label} label */
    function test(label) {
        // The path of a short call is only a guess if its site has several.
        const chains = chainsTo(label.frame && label.paths < 2 ? label.frame.chain : null);
        if (under && label.paths < 2 && !chains.includes(under.chain))
            return false;
        if (place)
            return [label.place, `${label.name} in ${label.place}`].includes(place) &&
                (!name || label.name === name);
        return label.name === name || chains.some(({routine}) => routine.name === name);
    }
    /** @param {Label} label */
    function has(label) {
        if (!known.has(label))
            known.set(label, test(label));
        return Boolean(known.get(label));
    }
    return {text: name && place ? `${name} in ${place}` : name || place, has};
}

/** @typedef {NonNullable<ReturnType<typeof currentMark>>} Mark */

/**
 * The stretches in which a thread is in what is marked, in order. Samples and the calls between
 * them make one stretch.
 * @param {Strand} strand @param {Mark} mark
 */
function markedStretches(strand, mark) {
    const [calls, visits, samples] = [strand.calls, strand.visits, strand.samples].map(blocks =>
        blocks.filter(block => mark.has(block.label)));
    /** @type {{start: number, end: number, longest: Block}[]} */
    const stretches = [];
    for (const block of [...calls, ...visits, ...samples].sort((a, b) => a.start - b.start)) {
        const last = stretches[stretches.length - 1];
        if (last && samples.length && block.start <= last.end) {
            last.end = Math.max(last.end, block.end);
            last.longest = block.inside > last.longest.inside ? block : last.longest;
        } else {
            stretches.push({start: block.start, end: block.end, longest: block});
        }
    }
    return stretches;
}

/**
 * The part of the view that puts a stretch in the middle and selects it.
 * @param {Strand} strand @param {{start: number, end: number, longest: Block}} stretch
 */
function viewOfStretch(strand, {start, end, longest}) {
    return {...viewOfRank(strand.rank), ...viewOfTime(start - 2 * (end - start), 5 * (end - start)),
            thread: strand.thread || null,
            moment: strand.samples.includes(longest) ? longest.end - 1
                : Math.floor((longest.start + longest.end) / 2)};
}

/** @param {Mark} mark @param {Lane[]} lanes */
function longestMarked(mark, lanes) {
    const {from, to} = /** @type {Timeline} */ (report.timeline);
    let best = null;
    for (const strand of lanes.flatMap(lane => lane.strands))
        for (const stretch of markedStretches(strand, mark)) {
            const {start, end, longest} = stretch;
            const length = Math.min(end, to) - Math.max(start, from) -
                (longest.end - longest.start - longest.inside);
            if (!best || length > best.length)
                best = {strand, stretch, length};
        }
    return best && viewOfStretch(best.strand, best.stretch);
}

/**
 * Marks the target, and shows its stretch of time or else where it lasts longest.
 * @param {Target} target
 */
async function goToTimeline({rank = -1, routine, function: name, place, under, from, to}) {
    const whole = /** @type {Timeline} */ (report.timeline);
    const hasTime = typeof from === "number" && typeof to === "number";
    if (rank >= 0 && report.isServed && !details.some(detail =>
        detail.lanes.has(rank) && detail.covers(whole.from, whole.to)))
        await fetchDetail(rank, rank, whole.from, whole.to);
    setView({mark: routine || name || null, site: routine ? null : place || null, mode: null,
             under: under === undefined ? null : under, from: null, to: null,
             ...(hasRank(rank) ? viewOfRank(rank) : {rank: null, moment: null})}, true);
    const mark = currentMark();
    const lanes = (rank >= 0 ? [rank] : [...details[details.length - 1].lanes.keys()])
        .flatMap(each => laneOf(each, whole.from, whole.to) || []);
    if (hasTime)
        setView(viewOfTime(from - (to - from) / 4, 1.5 * (to - from)));
    else if (mark)
        setView(longestMarked(mark, lanes) || {});
    writeLink("replaceState");
    reveal("timeline");
}

/** @param {number} direction  1 or -1 */
function stepToMarked(direction) {
    const mark = currentMark(), whole = /** @type {Timeline} */ (report.timeline);
    const lane = laneOf(chiefRank(), whole.from, whole.to), {from, to} = timeInView();
    const now = viewNumber("moment", direction > 0 ? from : to);
    const found = !mark || !lane ? [] : lane.strands.flatMap(strand =>
        markedStretches(strand, mark).map(stretch => ({strand, stretch})))
        .filter(({stretch}) => direction > 0 ? stretch.start > now : stretch.end <= now)
        .sort((a, b) => direction * (a.stretch.start - b.stretch.start));
    if (found.length)
        setView(viewOfStretch(found[0].strand, found[0].stretch));
}

/**
 * Where a table's row lies, by the names of its columns; null if it tells nothing.
 * @param {Table} table @param {Cell[]} row @returns {?Target}
 */
function targetOfRow(table, row) {
    /** @param {string[]} names */
    const first = (...names) => names.map(name => row[table.columns.findIndex(
        column => column.name === name)]).map(cell => cell === undefined ? null : cellValue(cell))
        .find(value => value !== null && value !== "");
    const rank = first("cause_rank", "rank", "slowest_rank", "max_rank", "sender");
    const name = first("function", "region"), place = first("place", "place_after");
    const from = first("start_seconds"), end = first("end_seconds");
    if ([rank, name, place, from].every(value => value === undefined))
        return null;
    // The function of a row with a source line is the program's, and has no call site.
    const text = String(name || "").replace(/ \(unfinished\)$/, "");
    const isCall = !text || report.names.functions.includes(text);
    return {rank: typeof rank === "number" ? rank : -1, function: text,
            place: isCall ? String(place || "") : "",
            from: from === undefined ? null : Number(from),
            to: end === undefined ? Number(from) + Number(first("seconds") || 0) : Number(end)};
}
