/* The timeline's card: its controls, zooming and panning, and what it says about itself. */

/**
 * @param {HTMLCanvasElement} canvas @param {() => Viewport} port
 * @param {(x: number, y: number) => void} click
 */
function steerByPointer(canvas, port, click) {
    canvas.addEventListener("wheel", event => {
        const pixels = event.deltaMode ? 30 : 1;
        const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
        if (!viewText("from") && !sideways && event.deltaY > 0)
            return; // nothing to zoom out of, so the page scrolls on
        event.preventDefault();
        if (sideways)
            panTime(event.deltaX * pixels / port().width);
        else
            zoomTime(Math.exp(-event.deltaY * pixels / 300), port().time(event.offsetX));
    }, {passive: false});
    let grabbed = 0, hasMoved = false;
    canvas.onpointerdown = event => {
        canvas.setPointerCapture(event.pointerId);
        [grabbed, hasMoved] = [event.clientX, false];
    };
    canvas.onpointermove = event => {
        if (canvas.hasPointerCapture(event.pointerId) &&
            (hasMoved || Math.abs(grabbed - event.clientX) > 3)) {
            panTime((grabbed - event.clientX) / port().width);
            [grabbed, hasMoved] = [event.clientX, true];
        }
    };
    canvas.onclick = event => hasMoved || click(event.offsetX, event.offsetY);
    canvas.ondblclick = event => zoomTime(4, port().time(event.offsetX));
}

/** @param {HTMLCanvasElement} canvas @param {() => Viewport} port */
function steerByKeys(canvas, port) {
    onKeys(canvas, {
        "+": () => zoomTime(2), "=": () => zoomTime(2), "-": () => zoomTime(0.5),
        "0": () => setView({from: null, to: null, ranks: null}, true),
        ArrowLeft: () => panTime(-0.2), ArrowRight: () => panTime(0.2),
        ArrowUp: () => selectBeside(port(), -1), ArrowDown: () => selectBeside(port(), 1),
        ",": () => selectNext(port(), -1), ".": () => selectNext(port(), 1),
        p: () => stepToMarked(-1), n: () => stepToMarked(1),
        Enter: () => {
            const now = selectedAccount(port());
            if (now)
                setView(viewOfTime(2 * now.start - now.end, 3 * (now.end - now.start)), true);
        },
        Escape: () => setView({...NO_MARK, rank: null, thread: null, moment: null}),
    });
}

/**
 * How to get what this page lacks.
 * @param {Viewport} port
 */
function moreDetailText({from, to, rows, timeline}) {
    const time = viewText("from") ? ` --from ${exactTimeText(from)} --to ${exactTimeText(to)}` : "";
    const ranks = timeline.group > 1 ? ` --ranks ${rows[0].first}-${rows[rows.length - 1].last}`
        : "";
    return report.isServed ? serverTrouble : "For the rest, use mpitally view DIR" +
        (time || ranks ? `, or make the report with${time}${ranks}.` : ".");
}

/** @param {Viewport} port @param {{seen: number, total: number, areHidden: boolean}} arrows */
function timelineRemarks(port, arrows) {
    const {from, to, leftOut, binWidth, group, pathSampled, rates} = port.timeline;
    const lanes = port.rows.flatMap(({lane}) => lane || []), isBinned = port.mode === "Waiting";
    const resolution = Math.max(0, ...lanes.map(lane => lane.resolution));
    const coarse = port.mode === "Calls" ? 0 : Math.max(0, ...lanes.map(l => l.sampleResolution));
    const lacksRanks = port.hasSingleRanks && group > 1 && lanes.length < port.rows.length;
    const isCoarse = !isBinned && resolution > (port.to - port.from) / port.width;
    return [
        `${timeText(port.to - port.from)} in view.`,
        leftOut && "What is hatched was left out to keep the trace within its size: " +
            `${shareText(leftOut / (to - from))} of the run.`,
        isBinned && `Binned: each ${timeText(binWidth)} is a column that stacks its shares` +
            (group > 1 ? `, and a lane sums ${group} ranks.` : "."),
        !port.hasSingleRanks && "Click a lane for its ranks.",
        !isBinned && resolution && `Binned: calls within ${timeText(resolution)} share a block, ` +
            "paler for less time in MPI.",
        !isBinned && coarse && `One sample stands for up to ${timeText(coarse)}.`,
        lacksRanks && !report.isServed && "This page has the calls of a few ranks only.",
        (lacksRanks || isCoarse || serverTrouble) && moreDetailText(port),
        lanes.some(lane => lane.hidesThreads) && !isBinned && "Only 8 threads of a rank are shown.",
        arrows.seen < arrows.total && `Arrows are a sample: ${countText(arrows.seen)} of ` +
            `${counted(arrows.total, "message")}.`,
        arrows.areHidden && "Zoom in to see the messages.",
        figure("nodes") > 1 && rates.length &&
            !rates[0].steps.some((value, i) => i % 4 > 1 && value > 0) &&
            "The interconnect carried nothing.",
        pathSampled && "The critical path is simplified.",
        ...new Set(details.flatMap(({data}) => data.notes)),
    ].filter(Boolean).join(" ");
}

/**
 * More arrows than there is room for would hide the lanes.
 * @param {Viewport} port
 */
function messagesInView(port) {
    const detail = laneOf(chiefRank(), port.from, port.to)?.detail || details[details.length - 1];
    const rows = !port.hasSingleRanks ? [] : detail.messages.filter(row =>
        row[4] <= port.to && row[4] + row[5] >= port.from && port.rowOf(row[0]) &&
            port.rowOf(row[2]));
    const areHidden = rows.length > port.width * Math.min(port.rows.length, 24) / 40;
    return {rows: areHidden ? [] : rows, areHidden, seen: detail.messages.length,
            total: port.hasSingleRanks ? detail.data.messages.total : 0};
}

/** @param {Viewport} port */
function markBar({mark, from, to}) {
    if (!mark)
        return [];
    const {from: start, to: end} = /** @type {Timeline} */ (report.timeline);
    const rank = chiefRank(), lanes = [laneOf(rank, from, to), laneOf(rank, start, end)];
    const isSeen = lanes.some(lane =>
        lane && lane.strands.some(({calls, visits, samples}) =>
            [calls, visits, samples].some(blocks => blocks.some(({label}) => mark.has(label)))));
    return [element("span", {}, "Marked: ", element("b", {}, mark.text),
                    isSeen ? "" : lanes[0] ? `, which the timeline of rank ${rank} does not show`
                        : `, but this page lacks the calls of rank ${rank}`),
            button("Previous", () => stepToMarked(-1)), button("Next", () => stepToMarked(1)),
            button("Clear", () => setView(NO_MARK))];
}

/** @param {Timeline} timeline */
function timelineControls(timeline) {
    const [own] = details, hasSamples = own.labels[1].length > 0, plots = plotChoices(timeline);
    const mode = viewChoice("mode", ["Automatic", "Waiting", "Calls",
                                     ...(hasSamples ? ["Functions", "States"] : [])]);
    const arrows = viewCheckbox("messages", "Messages"), stacks = viewCheckbox("stacks", "Stacks");
    const path = viewCheckbox("path", "Critical path");
    const plot = viewMenu("counter", "Counter below the lanes", plots.map(({name}) => name));
    const find = rankInput("Find a rank", rank =>
        setView(rank < 0 ? {rank: null, ranks: null} : viewOfRank(rank), true));
    find.id = "find-rank";
    const all = button("All ranks", () => setView({ranks: null}, true));
    follow(["ranks", "rank"], () => {
        all.hidden = ranksInView().length === allRanks.length;
        find.value = viewText("rank");
    });
    const nodes = [
        ...(own.lanes.size ? [mode.node] : []), find, all,
        element("span", {}, button("Zoom in", () => zoomTime(3)), " ",
                button("Out", () => zoomTime(1 / 3)), " ",
                button("Whole run", () => setView({from: null, to: null}, true))),
    ];
    const layers = [own.messages.length && arrows.node, timeline.path.length && path.node,
                    hasSamples && stacks.node, plots.length > 1 && plot.node];
    return {nodes, layers: element("span", {class: "bar"}, ...layers.flatMap(node => node || [])),
            mode, arrows, path, showsStacks: () => hasSamples && stacks.isOn(),
            plot: (/** @type {Viewport} */ port) => plots[plot.index()].plot(port)};
}

/**
 * Everything that is drawn, and where. The stacks keep their height, so that the page stays put.
 * @param {Timeline} timeline @param {ReturnType<typeof timelineControls>} controls
 * @param {number} width
 */
function timelineScene(timeline, controls, width) {
    const port = new Viewport(timeline, controls.mode.name(), width), plot = controls.plot(port);
    const strand = controls.showsStacks() ? port.chiefStrand() : undefined;
    const stacksTop = port.bottom + (plot ? COUNTER_HEIGHT : 0) + 8;
    const lane = strand && laneOf(strand.rank, port.from, port.to);
    const depth = (lane ? lane.detail.labels.flat() : []).reduce((most, {frame}) =>
        most >= MOST_STACK_ROWS || !frame || frame.chain.depth + 2 <= most ? most
            : Math.max(most, shownChainsTo(frame.chain).length + 1), 2);
    const height = strand ? stacksTop + Math.min(depth, MOST_STACK_ROWS) * STACK_ROW
        : stacksTop - 8;
    return {port, plot, strand, stacksTop, height, stacks: strand ? stackBoxes(port, strand) : []};
}

/** @typedef {ReturnType<typeof timelineScene>} Scene */

/** @param {Pen} pen @param {Viewport} port */
function paintSelection(pen, port) {
    const now = selectedAccount(port), row = now && port.rowOf(now.strand.rank);
    if (!now || !row || now.end < port.from || now.start > port.to)
        return;
    const {top, height} = port.band(row, now.strand.thread);
    const [x, width] = port.across(now.start, now.end);
    outline(pen, x, top, width, height);
}

/**
 * Gives the legend of the lanes.
 * @param {Pen} pen @param {Scene} scene @param {number[][]} messages @param {number[][]} path
 */
function paintScene(pen, {port, plot, strand, stacksTop, stacks, height}, messages, path) {
    const {call, sample, legend: entries} = dressing(port);
    const dresses = [remembered(call), remembered(sample)];
    paintTimeAxis(pen, port, height);
    paintLaneNames(pen, port);
    if (loopSteps.length)
        label(pen, "steps", LANES_LEFT - 8, LANES_TOP + 7, "right");
    if (plot)
        paintPlot(pen, port, plot, port.bottom);
    if (strand)
        ["stacks of", `rank ${strand.rank}`,
         strand.thread ? `thread ${strand.thread}` : ""].forEach(
            (text, i) => label(pen, text, LANES_LEFT - 8, stacksTop + 8 + 14 * i, "right"));
    pen.beginPath();
    pen.rect(LANES_LEFT, 0, port.width, height);
    pen.clip();
    paintSteps(pen, port);
    for (const row of port.timeline.leftOut ? port.rows : [])
        paintLeftOut(pen, port, row);
    for (const row of port.rows)
        if (port.strands(row).length)
            paintStrands(pen, port, row, dresses);
        else
            paintBins(pen, port, row);
    paintPath(pen, port, path);
    paintArrows(pen, port, messages);
    paintStacks(pen, stacks, stacksTop);
    paintSelection(pen, port);
    return port.mode === "Waiting" ? STATES : entries;
}

/** @param {Scene} scene @param {number} x @param {number} y */
function explainScene({port, plot, strand, stacksTop, stacks}, x, y) {
    if (x < LANES_LEFT) {
        const {row} = port.at(y);
        return !row ? "" : port.hasSingleRanks ? rankText(row.first)
            : ranksText(row.first, row.last);
    }
    if (y < port.bottom)
        return explainLanes(port, x, y);
    if (!strand || y < stacksTop)
        return plot ? explainPlot(plot, port.time(x)) : "";
    const found = (stacks[Math.floor((y - stacksTop) / STACK_ROW)] || [])
        .find(each => x >= each.x && x < each.x + each.width);
    return !found ? ""
        : `${found.name}\nabout ${timeText(found.width * (port.to - port.from) / port.width)} here`;
}

const TIMELINE_KEYS =
    "Scroll to zoom, drag to move, click to select. Keys: + and − zoom, ← and → " +
    "move, ↑ and ↓ change rank, comma and full stop step through calls, Enter zooms to one.";

/** @param {Timeline} timeline */
function timelineCard(timeline) {
    const controls = timelineControls(timeline), path = rowsOf(timeline.path, 3);
    const key = element("div", {}), remarks = caption(""), marks = element("div", {class: "bar"});
    const panel = element("div", {id: "selection", "aria-live": "polite"});
    let scene = timelineScene(timeline, controls, LEAST_PICTURE_WIDTH);

    /** @param {Pen} pen */
    function paint(pen) {
        const {port, plot} = scene, showsPath = controls.path.isOn() && path.length > 0;
        const arrows = controls.arrows.isOn() ? messagesInView(port)
            : {rows: [], areHidden: false, seen: 0, total: 0};
        const entries = paintScene(pen, scene, arrows.rows, showsPath ? path : []);
        key.replaceChildren(legend([...entries, ...(showsPath ? [["ink", "critical path"]] : []),
            ...(timeline.leftOut ? [["hatch", "left out"]] : []), ...culpritLegend(),
            ...(plot ? plot.legend : [])]));
        remarks.textContent = timelineRemarks(port, arrows);
        refill(marks, ...markBar(port));
        refill(panel, ...selectionPanel(port));
        wantDetail(port.hasSingleRanks ? ranksInView() : [chiefRank()], port.from, port.to);
    }

    const drawn = picture("Timeline of the ranks",
        width => (scene = timelineScene(timeline, controls, width)).height, paint,
        (x, y) => explainScene(scene, x, y));
    const port = () => new Viewport(timeline, controls.mode.name(), scene.port.width + LANES_LEFT);
    steerByKeys(drawn.canvas, port);
    steerByPointer(drawn.canvas, port, (x, y) => {
        const time = Math.round(scene.port.time(x));
        if (y < scene.port.bottom)
            selectAt(scene.port, x, y);
        else if (scene.strand && y >= scene.stacksTop)
            setView(viewOfBlock(scene.strand, {start: time, end: time}));
    });
    follow(["from", "to", "ranks", "rank", "thread", "moment", "mode", "messages", "path", "stacks",
            "counter", "culprit", ...Object.keys(NO_MARK)], drawn.repaint);
    return card("timeline", "Timeline", controls.nodes, marks, drawn.node,
                element("div", {class: "bar below"}, key, controls.layers), panel, remarks,
                hint(TIMELINE_KEYS));
}
