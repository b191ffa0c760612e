/* What is marked on the timeline: a function, a call site or a region. */

const NO_MARK = {mark: null, site: null, under: null, caller: null, since: null, state: null};

/** The mark, or null if there is none. */
function currentMark() {
    const [name, place, caller, since] = ["mark", "site", "caller", "since"].map(viewText);
    const state = report.names.states.find(each => each === viewText("state"));
    const under = stackFrames.get(viewNumber("under", -1));
    if (!name && !place && !state)
        return null;
    /** @type {Map<Label, boolean>} */
    const known = new Map();
    /** @param {Label} label */
    function test(label) {
        if (state)
            return label.name === state || (state === "mpi" && Boolean(label.place));
        // The path of a short call is only a guess if its site has several.
        const chains = chainsTo(label.frame && label.paths < 2 ? label.frame.chain : null);
        const passes = (/** @type {string} */ wanted) =>
            chains.some(({routine}) => routine.name === wanted);
        if ((under && label.paths < 2 && !chains.includes(under.chain)) ||
            (caller && chains.length && !passes(caller)))
            return false;
        if (since)
            return label.place === since || label.place === place;
        return place ? label.place === place && (!name || label.name === name)
                     : label.name === name || passes(name);
    }
    /** @param {Label} label */
    function has(label) {
        if (!known.has(label))
            known.set(label, test(label));
        return Boolean(known.get(label));
    }
    const what = state ? DOING[state][1] : since ? `the work from ${since} to ${place}`
        : name && place ? `${name} in ${place}` : name || place;
    return {text: caller ? `${what}, under ${caller}` : what, has, since, place};
}

/** @typedef {NonNullable<ReturnType<typeof currentMark>>} Mark */

/**
 * @typedef {object} Stretch
 * @property {number} start
 * @property {number} end
 * @property {number} length  how much of it is in what is marked
 * @property {number} moment  the one to select
 */

/** @param {Block} call @returns {Stretch} */
const stretchOfCall = ({start, end, inside}) =>
    ({start, end, length: inside, moment: Math.floor((start + end) / 2)});

/** @param {number} start @param {number} end @returns {Stretch} */
const stretchOfWork = (start, end) =>
    ({start, end, length: end - start, moment: Math.floor((start + end) / 2)});

/**
 * The stretches in which a thread is in what is marked, in order. Samples and the calls between
 * them make one stretch.
 * @param {Strand} strand @param {Mark} mark @returns {Stretch[]}
 */
function markedStretches(strand, mark) {
    if (mark.since)
        return strand.calls.flatMap(({start, label}, i, calls) =>
            label.place === mark.place && calls[i - 1]?.label.place === mark.since &&
            !gapAt(strand, (calls[i - 1].end + start) / 2) ? stretchOfWork(calls[i - 1].end, start)
                                                         : []);
    const [calls, visits, samples] = [strand.calls, strand.visits, strand.samples].map(blocks =>
        blocks.filter(block => mark.has(block.label)));
    const parts = [...[...calls, ...visits].map(stretchOfCall),
                   ...samples.map(sample => ({...stretchOfCall(sample), moment: sample.end - 1}))];
    /** @type {Stretch[]} */
    const stretches = [];
    let longest = 0;
    for (const part of parts.sort((a, b) => a.start - b.start)) {
        const last = stretches[stretches.length - 1];
        if (last && samples.length && part.start <= last.end) {
            last.end = Math.max(last.end, part.end);
            last.length += part.length;
            last.moment = part.length > longest ? part.moment : last.moment;
            longest = Math.max(longest, part.length);
        } else {
            longest = part.length;
            stretches.push(part);
        }
    }
    return stretches;
}

/** @param {Mark} mark @param {Lane[]} lanes */
const placesOfMark = (mark, lanes) => lanes.flatMap(({strands}) => strands).flatMap(strand =>
    markedStretches(strand, mark).map(stretch => ({strand, ...stretch})));

/**
 * The part of the view that puts a stretch in the middle and selects it.
 * @param {Stretch & {strand: Strand}} place
 */
function viewOfStretch({strand, start, end, moment}) {
    return {...viewOfRank(strand.rank), ...viewOfTime(start - 2 * (end - start), 5 * (end - start)),
            thread: strand.thread || null, moment};
}

/** @param {Mark} mark @param {Lane[]} lanes @param {number} from @param {number} to */
function longestMarked(mark, lanes, from, to, thread = -1) {
    /** @param {Stretch} stretch */
    const within = ({start, end, length}) =>
        Math.min(end, to) - Math.max(start, from) - (end - start - length);
    const [first, ...rest] = placesOfMark(mark, lanes).filter(({strand, start, end}) =>
        end >= from && start <= to && (thread < 0 || strand.thread === thread));
    return first && rest.reduce((best, each) => within(each) > within(best) ? each : best, first);
}

/**
 * A call that never returned, or else the work after a rank's last call.
 * @param {Lane[]} lanes
 */
function lastPlace(lanes) {
    for (const strand of lanes.flatMap(({strands}) => strands)) {
        const call = strand.calls[strand.calls.length - 1];
        if (call?.count < 0)
            return {strand, ...stretchOfCall(call)};
    }
    const [strand] = lanes[0]?.strands || [];
    if (!strand)
        return undefined;
    const {start, end} = lanes[0], sample = strand.samples[strand.samples.length - 1];
    const call = strand.calls[strand.calls.length - 1];
    const work = stretchOfWork(Math.min(call ? call.end : start, end), end);
    const seen = sample ? Math.min(sample.end, end) - 1 : start;
    return {strand, ...work, ...(seen > work.start ? {moment: seen} : {})};
}

/**
 * Marks the target, and shows its stretch of time or else where it lasts longest.
 * @param {Target} target
 */
async function goToTimeline(target) {
    const {rank = -1, routine, place, state, thread, isLast} = target;
    const whole = /** @type {Timeline} */ (report.timeline);
    const from = target.from ?? whole.from, to = target.to ?? whole.to;
    if (rank >= 0 && report.isServed && !details.some(detail =>
        detail.lanes.has(rank) && detail.covers(whole.from, whole.to)))
        await fetchDetail(rank, rank, whole.from, whole.to);
    const name = routine || target.function;
    setView({mark: name || null, site: routine ? null : place || null, under: target.under ?? null,
             caller: target.caller || null, since: target.since || null, from: null, to: null,
             state: name ? null : state || null, mode: state && !name ? "states" : null,
             ...(target.isAtFault && rank >= 0 ? {culprit: rank} : {}),
             ...(hasRank(rank) ? viewOfRank(rank) : {rank: null, moment: null})}, true);
    const mark = currentMark();
    const lanes = (rank >= 0 ? [rank] : [...details[details.length - 1].lanes.keys()])
        .flatMap(each => laneOf(each, whole.from, whole.to) || []);
    const found = isLast ? lastPlace(lanes) : mark && longestMarked(mark, lanes, from, to, thread);
    if (found)
        setView(viewOfStretch(found));
    if (typeof target.from === "number")
        setView(viewOfTime(from - (to - from) / 4, 1.5 * (to - from)));
    writeLink("replaceState");
    reveal("timeline");
}

/** @param {number} direction  1 or -1 */
function stepToMarked(direction) {
    const mark = currentMark(), whole = /** @type {Timeline} */ (report.timeline);
    const lane = laneOf(chiefRank(), whole.from, whole.to), {from, to} = timeInView();
    const now = viewNumber("moment", direction > 0 ? from : to);
    const [found] = !mark || !lane ? [] : placesOfMark(mark, [lane])
        .filter(({start, end}) => direction > 0 ? start > now : end <= now)
        .sort((a, b) => direction * (a.start - b.start));
    if (found)
        setView(viewOfStretch(found));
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
    /** @param {string[]} names */
    const text = (...names) => String(first(...names) ?? "");
    const rank = first("cause_rank", "rank", "slowest_rank", "max_rank", "only_rank", "sender");
    const from = first("start_seconds"), end = first("end_seconds"), since = text("place_before");
    const named = since ? "" : text("function", "region");
    const name = named.replace(/ \(unfinished\)$/, "");
    const state = first("opens") === undefined ? text("state") : "io";
    // The function of a row with a source line is the program's, and has no call site.
    const isCall = !name || report.names.functions.includes(name);
    const place = isCall ? text("place", "place_after") : "";
    if (rank === undefined && from === undefined && !name && !place && !state)
        return null;
    return {rank: Number(rank ?? -1), thread: Number(first("thread") ?? -1), function: name, place,
            since, state, caller: isCall && (!place || text("through")) ? text("caller") : "",
            isAtFault: first("cause_rank") !== undefined,
            isLast: name !== named || table.ofEnding || table.name === "pending",
            from: from === undefined ? null : Number(from),
            to: from === undefined ? null : Number(end ?? Number(from) + Number(first("seconds")))};
}
