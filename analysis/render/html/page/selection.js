/* What lies at a point of the timeline, in words: as a tip, and in full once it is selected. */

/** The values of src/trace/rank.h. */
const PEER_NONE = -1, PEER_ANY = -2, TAG_ANY = -2;

/**
 * "send to rank 3, tag 7, 4,096 bytes"
 * @param {number[]} operation @param {LabelData} labels
 */
function operationText([kind, part, peer, tag, sent, received, comm], {names}) {
    const name = report.names.operations[kind];
    const isIncoming = ["receive", "probe", "get"].includes(name);
    const isCollective = /all|scan|barrier|neighbor|manage/.test(name);
    const whom = peer === PEER_ANY ? "any rank" : peer < 0 ? "another job" : `rank ${peer}`;
    const sizes = isCollective || (sent > 0 && received > 0)
        ? [[sent, " sent"], [received, " received"]].filter(([bytes]) => bytes > 0)
        : [[isIncoming || name === "read" ? received : sent, ""]]
            .filter(([bytes]) => bytes >= 0 && !/lock|flush|probe/.test(name));
    return [
        ["awaits ", "starts ", "completes ", ""][part] + name.replace(/_/g, " ") +
            (peer === PEER_NONE ? ""
                : `${isCollective ? " with root" : isIncoming ? " from" : " to"} ${whom}`),
        tag === TAG_ANY ? "any tag" : tag >= 0 ? `tag ${tag}` : "",
        ...sizes.map(([bytes, way]) => counted(Number(bytes), "byte") + way),
        comm >= 0 && names[comm][0] !== "MPI_COMM_WORLD" ? `on ${names[comm][0]}` : "",
    ].filter(Boolean).join(", ");
}

/** @param {number} ns */
const momentText = ns => exactTimeText(ns).replace("s", " s");

/** @typedef {{title: string, facts: [string, string[]][], start: number, end: number}} Account */

/** @param {Block} call @param {Lane} lane @returns {Account} */
function callAccount({start, end, inside, count, label}, lane) {
    const {name, place, frame, paths, operations} = label, spent = timeText(inside);
    const listed = label.listOperations().map(row => operationText(row, lane.detail.data.labels));
    if (operations > listed.length)
        listed.push(`and ${countText(operations - listed.length)} more`);
    const isBlock = count > 1 && end - start < lane.resolution;
    const title = isBlock ? `${countText(count)} calls, ${spent} in MPI; the longest is ${name}`
        : count > 1 ? `${name}, ${countText(count)} fruitless polls, ${spent} in MPI`
        : count < 0 ? `${name}, unfinished after ${spent}` : `${name}, ${spent}`;
    const path = paths < 2 ? "Path" : `Chief of ${paths} paths`;
    return {title, start, end, facts: [
        ["Start", [momentText(start)]], ["Does", listed], ["At", [place]],
        [path, stackLines(frame)]]};
}

/** @param {Strand} strand @param {Lane} lane @param {number} time @returns {Account} */
function workAccount(strand, lane, time) {
    const {calls, samples} = strand, next = firstBlock(calls, time);
    const first = next ? calls[next - 1].end : Math.max(lane.start, lane.detail.data.from);
    const last = calls[next] ? calls[next].start : Math.min(lane.end, lane.detail.data.to);
    const gap = gapAt(strand, time);
    if (gap)
        return {title: `left out of the timeline, ${timeText(gap[1] - gap[0])}`, facts: [],
                start: gap[0], end: gap[1]};
    if (time < first || time > last)
        return {title: "not recorded", facts: [], start: time, end: time};
    const edges = lane.leftOut.flat();
    const start = Math.max(first, ...edges.filter(edge => edge < time));
    const end = Math.min(last, ...edges.filter(edge => edge > time));
    const isCut = start > first || end < last || (!next && start > lane.start) ||
        (!calls[next] && end < lane.end);
    const after = firstBlock(samples, time);
    const [index] =
        [after, after - 1].filter(i => samples[i] && sampleInstant(samples, i) >= start &&
        (sampleInstant(samples, i) <= end || !calls[next]) &&
        time >= samples[i].start - 3 * samples[i].inside &&
        time <= samples[i].end + 3 * samples[i].inside);
    const sample = samples[index];
    /** @type {Account["facts"]} */
    const facts = !sample ? [["Sample", samples.length ? ["none was taken here"] : []]] : [
        ["Sample", [`${DOING[sample.label.name][1]}, at about ${timeText(sample.end)}`]],
        ["Stack", stackLines(sample.label.frame)]];
    if (!calls.length && sample)
        return {title: sampleName(sample.label) || "outside MPI", facts,
                start: sample.start, end: sample.end};
    return {title: `outside MPI, ${isCut ? "over " : ""}${timeText(end - start)}`, start, end,
            facts};
}

/** @param {Viewport} port @param {Strand} strand @param {number} time @param {Block} [call] */
function account(port, strand, time, call) {
    const lane = /** @type {Lane} */ (laneOf(strand.rank, port.from, port.to));
    const made = call ? callAccount(call, lane) : workAccount(strand, lane, time);
    const visit = blockAt(strand.visits, time);
    made.facts.push(["Region", visit ? [visit.label.name] : []]);
    made.facts = made.facts.filter(([, lines]) => lines.some(Boolean));
    return made;
}

/** @param {Account} told @param {Strand} strand */
function accountTip({title, facts}, {rank, thread}) {
    const lines = facts.flatMap(([term, all]) =>
        term === "Start" ? `starts at ${all[0]}` : term === "Region" ? `in the region ${all[0]}`
        : /path/i.test(term) ? all.slice(1, 3).map(line => `under ${line}`) : all.slice(0, 3));
    return [title, ...lines, `rank ${rank}, thread ${thread}`].join("\n");
}

/** @param {Arrow} arrow @param {number} x @param {number} y */
function distanceToArrow({x0, y0, x1, y1}, x, y) {
    const dx = x1 - x0, dy = y1 - y0;
    const along = clamp(((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy), 0, 1);
    return Math.hypot(x0 + along * dx - x, y0 + along * dy - y);
}

/** @param {number[]} step */
function stepText([number, count, , span, slowest, isOutlier, balance]) {
    return [count > 1 ? `steps ${number}–${number + count - 1}, ${timeText(span / count)} each`
                      : `step ${number}, ${timeText(span)}`,
            isOutlier ? "an outlier" : "", slowest === null ? "" : `slowest: rank ${slowest}`,
            balance === null ? ""
                : `load balance ${shareText(balance)}`].filter(Boolean).join("\n");
}

/** @param {Viewport} port @param {number} x @param {number} y */
function explainLanes(port, x, y) {
    const time = port.time(x), {row, strand} = port.at(y);
    const arrow = port.arrows.find(each => distanceToArrow(each, x, y) < 2.5);
    if (!row) {
        const step = loopSteps.find(([, , start, span]) => time >= start && time < start + span);
        return step && y >= LANES_TOP ? stepText(step) : "";
    }
    if (arrow) {
        const [sender, , receiver, , , duration, bytes, tag] = arrow.row;
        return `rank ${sender} → rank ${receiver}\n${bytesText(bytes)}` +
            `${tag === null ? "" : `, tag ${tag}`}\n` +
            `received ${timeText(duration)} after the send began`;
    }
    if (strand && port.mode !== "Waiting")
        return accountTip(account(port, strand, time, port.callAt(strand, x)), strand);
    const lines = port.shares(row, time).flatMap((share, i) =>
        share ? [`${share}% ${STATES[i][1]}`] : []);
    const {binWidth, leftOut} = port.timeline;
    return [`${binRanksText(port.timeline, row)}, ${timeText(binWidth)} around ${timeText(time)}`,
            ...lines, !leftOut ? lines.length ? "" : "not recorded"
                : lines.length ? "of what was kept" : "left out of the timeline"]
        .filter(Boolean).join("\n");
}

/**
 * A call of no length has only its start.
 * @param {Strand} strand @param {number} time
 */
function callOfMoment({calls}, time) {
    const first = calls[firstBlock(calls, time)];
    return blockAt(calls, time) || (first && first.start === time && first.end === time
        ? first : undefined);
}

/**
 * null if no moment is selected.
 * @param {Viewport} port
 */
function selectedAccount(port) {
    const strand = port.chiefStrand(), time = viewNumber("moment", NaN);
    if (!strand || selectedRank() < 0 || isNaN(time))
        return null;
    return {strand, ...account(port, strand, time, callOfMoment(strand, time))};
}

/** @param {Strand} strand @param {Block | {start: number, end: number}} block */
const viewOfBlock = ({rank, thread}, {start, end}) =>
    ({rank, thread: thread || null, moment: Math.floor((start + end) / 2)});

/**
 * A row of several ranks opens.
 * @param {Viewport} port @param {number} x @param {number} y
 */
function selectAt(port, x, y) {
    const {row, strand} = port.at(y), time = Math.round(port.time(x));
    if (!row) {
        const step = loopSteps.find(([, , start, span]) => time >= start && time < start + span);
        if (step)
            setView(viewOfTime(step[2] - step[3] / 4, 1.5 * step[3]), true);
    } else if (!port.hasSingleRanks) {
        setView(port.rowOf(culprit()) === row ? viewOfRank(culprit())
                                              : {ranks: `${row.first}-${row.last}`}, true);
    } else if (!strand || x < LANES_LEFT) {
        setView({rank: row.first, thread: null, moment: null});
    } else {
        setView(viewOfBlock(strand, port.callAt(strand, x) || {start: time, end: time}));
    }
}

/**
 * To the next call or stretch of work, which is brought into view.
 * @param {Viewport} port @param {number} direction  1 or -1
 */
function selectNext(port, direction) {
    const strand = port.chiefStrand(), now = selectedAccount(port), span = port.to - port.from;
    if (!strand)
        return;
    const blocks = strand.calls.length ? strand.calls : strand.samples;
    const {start, end} = now || (direction > 0 ? {start: port.from, end: port.from}
                                               : {start: port.to, end: port.to});
    const block = direction > 0
        ? blocks[firstRow(blocks,
                          each => each.start >= end && (each.start > start || each.end > end))]
        : blocks[firstRow(blocks, each => each.start >= start) - 1];
    if (!block)
        return;
    const between = direction > 0 ? {start: end, end: block.start} : {start: block.end, end: start};
    const hasWork = now && strand.calls.length && between.end - between.start > span / port.width;
    const next = hasWork ? between : block, middle = (next.start + next.end) / 2;
    const isSeen = next.end > port.from && next.start < port.to;
    setView({...viewOfBlock(strand, next), ...(isSeen ? {} : viewOfTime(middle - span / 2, span))});
}

/**
 * Thread by thread, and on to the next rank.
 * @param {Viewport} port @param {number} direction
 */
function selectBeside(port, direction) {
    const strand = port.chiefStrand(), row = port.rowOf(chiefRank());
    const strands = row ? port.strands(row) : [];
    const beside = strand && strands[strands.indexOf(strand) + direction];
    const rank = selectedRank() < 0 ? chiefRank()
        : allRanks[firstRow(allRanks, each => each >= selectedRank()) + direction];
    if (beside && selectedRank() >= 0)
        setView({thread: beside.thread || null});
    else if (rank !== undefined)
        setView({...(port.hasSingleRanks && port.rowOf(rank) ? {rank} : viewOfRank(rank)),
                 thread: null, moment: viewText("moment")});
}

/** @param {Viewport} port */
function selectionPanel(port) {
    const rank = selectedRank(), now = selectedAccount(port);
    if (rank < 0)
        return [];
    const about = element("p", {class: "faint"}, rankText(rank).replace("r", "R") +
                          (now && now.strand.thread ? `. Thread ${now.strand.thread}.` : "."));
    if (!now)
        return [about];
    const span = now.end - now.start;
    const zoom = action("Zoom to it", () => setView(viewOfTime(now.start - span, 3 * span), true));
    return [element("h3", {}, now.title, " ", ...(span ? [zoom] : [])),
            termList(now.facts.map(([term, lines]) =>
                [term, lines.join(/path|stack/i.test(term) ? " ← " : "\n")])), about];
}
