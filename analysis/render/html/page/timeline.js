/* The timeline's card: its controls, zooming and panning, and what it says about itself. */

/**
 * More arrows than this would hide the lanes.
 * @param {Viewport} view
 */
const mostArrows = view => view.width * Math.min(view.timeline.lanes, 24) / 40;

/** @param {Viewport} view @param {HTMLCanvasElement} canvas @param {() => void} changed */
function steer(view, canvas, changed) {
    const pan = (/** @type {number} */ pixels) => view.show(
        view.time(LANES_LEFT + pixels), view.to - view.from);
    canvas.addEventListener("wheel", event => {
        const pixels = event.deltaMode ? 30 : 1;
        const whole = view.to - view.from >= view.timeline.length;
        const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
        if (whole && !sideways && event.deltaY > 0)
            return; // nothing to zoom out of, so the page scrolls on
        event.preventDefault();
        if (sideways)
            pan(event.deltaX * pixels);
        else
            view.zoom(Math.exp(-event.deltaY * pixels / 300), view.time(event.offsetX));
        changed();
    }, {passive: false});
    let grabbed = 0;
    canvas.onpointerdown = event => {
        canvas.setPointerCapture(event.pointerId);
        grabbed = event.clientX;
    };
    canvas.onpointermove = event => {
        if (canvas.hasPointerCapture(event.pointerId)) {
            pan(grabbed - event.clientX);
            grabbed = event.clientX;
            changed();
        }
    };
    canvas.ondblclick = event => {
        view.zoom(4, view.time(event.offsetX));
        changed();
    };
    /** @type {Map<string, () => void>} */
    const keys = new Map([
        ["+", () => view.zoom(2)], ["=", () => view.zoom(2)], ["-", () => view.zoom(0.5)],
        ["0", () => view.show(0, Infinity)],
        ["ArrowLeft", () => pan(-view.width / 5)], ["ArrowRight", () => pan(view.width / 5)],
    ]);
    canvas.tabIndex = 0;
    canvas.onkeydown = event => {
        const act = keys.get(event.key);
        if (act && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            act();
            changed();
        }
    };
}

/** @param {Viewport} view @param {?Detail} detail @param {boolean} hidesArrows */
function timelineRemarks(view, detail, hidesArrows) {
    const {binWidth, group, messages, pathSampled} = view.timeline;
    const remarks = [`${timeText(view.to - view.from)} in view.`];
    if (!view.showsCalls)
        remarks.push(`Binned: each ${timeText(binWidth)} is a column that stacks its shares` +
                     (group > 1 ? `, and a lane sums ${group} ranks.` : "."));
    else if (detail && detail.resolution)
        remarks.push(`Binned: calls within ${timeText(detail.resolution)} share a block, paler ` +
                     "for less time in MPI.");
    if (view.messages.length < messages.total)
        remarks.push(`Arrows are a sample: ${countText(view.messages.length)} of ` +
                     `${counted(messages.total, "message")}.`);
    if (view.timeline.rates.length && !view.rates.length)
        remarks.push("The interconnect carried nothing.");
    if (pathSampled)
        remarks.push("The critical path is simplified.");
    remarks.push(hidesArrows ? "Scroll to zoom in and see the messages; drag to move."
                             : "Scroll to zoom; drag to move.");
    return [...remarks, ...report.timelineNotes].join(" ");
}

/** @param {Viewport} view @param {boolean} showsPath */
function timelineLegend(view, showsPath) {
    const entries = !view.showsCalls ? [...STATES] : [
        STATES[0], ...view.functions.map((name, i) => [`call${i}`, name]), ["other", "other MPI"]];
    if (showsPath)
        entries.push(["ink", "critical path"]);
    if (view.rates.length)
        entries.push(["sent", "sent on the interconnect"],
                     ["received", "received (dashed; other jobs included)"]);
    return legend(entries);
}

/** @param {Timeline} timeline @param {?Detail} detail */
function timelineCard(timeline, detail) {
    const view = new Viewport(timeline, detail);
    const key = element("div", {}), remarks = caption("");
    const hasTraffic = timeline.rates.length > 0 &&
        rowsOf(timeline.rates[0].steps, 4).some(([, , sent, received]) => sent > 0 || received > 0);
    const series = hasTraffic ? timeline.rates : [];
    let frame = 0;
    function changed() {
        cancelAnimationFrame(frame);
        frame = requestAnimationFrame(drawn.repaint);
    }
    const mode = choice(["Automatic", "Waiting", "Calls"], changed);
    const arrows = checkbox("Messages", changed), path = checkbox("Critical path", changed);
    const node = element("select", {"aria-label": "Interconnect of"},
        ...series.map(({name}) => element("option", {}, name)));
    node.onchange = changed;

    /** @param {Pen} pen @param {number} width */
    function paint(pen, width) {
        const zoomedIn = view.to - view.from < timeline.length / 6;
        view.width = width - LANES_LEFT;
        view.showsCalls = detail !== null && (mode.index ? mode.index === 2 : zoomedIn);
        view.rates = rowsOf(hasTraffic ? series[node.selectedIndex].steps : [], 4);
        const messages = !arrows.input.checked ? [] : view.messages.filter(row =>
            row[4] <= view.to && row[4] + row[5] >= view.from);
        const tooMany = messages.length > mostArrows(view);
        const showsPath = path.input.checked && view.path.length > 0;
        paintTimeAxis(pen, view);
        paintLaneNames(pen, view);
        if (view.rates.length)
            paintRateAxis(pen, view);
        pen.rect(LANES_LEFT, 0, view.width, view.bottom + RATES_HEIGHT);
        pen.clip();
        (view.showsCalls ? paintCalls : paintBins)(pen, view);
        paintArrows(pen, view, tooMany ? [] : messages);
        if (showsPath)
            paintPath(pen, view);
        paintRates(pen, view);
        key.replaceChildren(timelineLegend(view, showsPath));
        remarks.textContent = timelineRemarks(view, detail, tooMany);
    }

    const drawn = picture("Timeline of the ranks",
        () => view.bottom + (hasTraffic ? RATES_HEIGHT : 0), paint,
        (x, y) => view.explain(x, y));
    steer(view, drawn.canvas, changed);
    const zoomBy = (/** @type {number} */ factor) => () => {
        view.zoom(factor);
        changed();
    };
    const controls = [
        ...(detail ? [mode.node] : []), ...(view.messages.length ? [arrows.node] : []),
        ...(view.path.length ? [path.node] : []), ...(series.length > 1 ? [node] : []),
        element("span", {}, button("Zoom in", zoomBy(3)), " ", button("Out", zoomBy(1 / 3)), " ",
                button("Whole run", zoomBy(100 / timeline.length / 2))),
    ];
    return card("timeline", "Timeline", controls, drawn.node, key, remarks);
}
