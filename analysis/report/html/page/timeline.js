/* The timeline's card: its controls, zooming and panning, and what it says about itself. */

/**
 * More arrows than this would hide the lanes.
 * @param {Scene} scene
 */
const mostArrows = scene => scene.width * Math.min(scene.timeline.lanes, 24) / 40;

/** @param {Scene} scene @param {HTMLCanvasElement} canvas @param {() => void} changed */
function steer(scene, canvas, changed) {
    const pan = (/** @type {number} */ pixels) => scene.show(
        scene.time(SCENE_LEFT + pixels), scene.to - scene.from);
    canvas.addEventListener("wheel", event => {
        const pixels = event.deltaMode ? 30 : 1;
        const whole = scene.to - scene.from >= scene.timeline.length;
        const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
        if (whole && !sideways && event.deltaY > 0)
            return; // nothing to zoom out of, so the page scrolls on
        event.preventDefault();
        if (sideways)
            pan(event.deltaX * pixels);
        else
            scene.zoom(Math.exp(-event.deltaY * pixels / 300), scene.time(event.offsetX));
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
        scene.zoom(4, scene.time(event.offsetX));
        changed();
    };
    /** @type {Map<string, () => void>} */
    const keys = new Map([
        ["+", () => scene.zoom(2)], ["=", () => scene.zoom(2)], ["-", () => scene.zoom(0.5)],
        ["0", () => scene.show(0, Infinity)],
        ["ArrowLeft", () => pan(-scene.width / 5)], ["ArrowRight", () => pan(scene.width / 5)],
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

/** @param {Scene} scene @param {?Detail} detail @param {boolean} hidesArrows */
function timelineRemarks(scene, detail, hidesArrows) {
    const {binWidth, group, messages, pathSampled} = scene.timeline;
    const remarks = [`${timeText(scene.to - scene.from)} in view.`];
    if (!scene.showsCalls)
        remarks.push(`Binned: each ${timeText(binWidth)} is a column that stacks its shares` +
                     (group > 1 ? `, and a lane sums ${group} ranks.` : "."));
    else if (detail && detail.resolution)
        remarks.push(`Binned: calls within ${timeText(detail.resolution)} share a block, paler ` +
                     "for less time in MPI.");
    if (scene.messages.length < messages.total)
        remarks.push(`Arrows are a sample: ${countText(scene.messages.length)} of ` +
                     `${counted(messages.total, "message")}.`);
    if (scene.timeline.rates.length && !scene.rates.length)
        remarks.push("The interconnect carried nothing.");
    if (pathSampled)
        remarks.push("The critical path is simplified.");
    remarks.push(hidesArrows ? "Scroll to zoom in and see the messages; drag to move."
                             : "Scroll to zoom; drag to move.");
    return [...remarks, ...report.timelineNotes].join(" ");
}

/** @param {Scene} scene @param {boolean} showsPath */
function timelineLegend(scene, showsPath) {
    const entries = !scene.showsCalls ? [...STATES] : [
        STATES[0], ...scene.functions.map((name, i) => [`call${i}`, name]), ["other", "other MPI"]];
    if (showsPath)
        entries.push(["ink", "critical path"]);
    if (scene.rates.length)
        entries.push(["sent", "sent on the interconnect"],
                     ["received", "received (dashed; other jobs included)"]);
    return legend(entries);
}

/** @param {Timeline} timeline @param {?Detail} detail */
function timelineCard(timeline, detail) {
    const scene = new Scene(timeline, detail);
    const key = element("div", {}), remarks = caption("");
    const hasTraffic = timeline.rates.length > 0 &&
        rowsOf(timeline.rates[0].steps, 4).some(([, , sent, received]) => sent > 0 || received > 0);
    const series = hasTraffic ? timeline.rates : [];
    let frame = 0;
    function changed() {
        cancelAnimationFrame(frame);
        frame = requestAnimationFrame(canvas.repaint);
    }
    const mode = choice(["Automatic", "Waiting", "Calls"], changed);
    const arrows = checkbox("Messages", changed), path = checkbox("Critical path", changed);
    const node = element("select", {"aria-label": "Interconnect of"},
        ...series.map(({name}) => element("option", {}, name)));
    node.onchange = changed;

    /** @param {Pen} pen @param {number} width */
    function paint(pen, width) {
        const zoomedIn = scene.to - scene.from < timeline.length / 6;
        scene.width = width - SCENE_LEFT;
        scene.showsCalls = detail !== null && (mode.index ? mode.index === 2 : zoomedIn);
        scene.rates = rowsOf(hasTraffic ? series[node.selectedIndex].steps : [], 4);
        const messages = !arrows.input.checked ? [] : scene.messages.filter(row =>
            row[4] <= scene.to && row[4] + row[5] >= scene.from);
        const tooMany = messages.length > mostArrows(scene);
        const showsPath = path.input.checked && scene.path.length > 0;
        paintTimeAxis(pen, scene);
        paintLaneNames(pen, scene);
        if (scene.rates.length)
            paintRateAxis(pen, scene);
        pen.rect(SCENE_LEFT, 0, scene.width, scene.bottom + RATES_HEIGHT);
        pen.clip();
        (scene.showsCalls ? paintCalls : paintBins)(pen, scene);
        paintArrows(pen, scene, tooMany ? [] : messages);
        if (showsPath)
            paintPath(pen, scene);
        paintRates(pen, scene);
        key.replaceChildren(timelineLegend(scene, showsPath));
        remarks.textContent = timelineRemarks(scene, detail, tooMany);
    }

    const canvas = picture("Timeline of the ranks",
        () => scene.bottom + (hasTraffic ? RATES_HEIGHT : 0), paint,
        (x, y) => scene.explain(x, y));
    steer(scene, canvas.node, changed);
    const zoomBy = (/** @type {number} */ factor) => () => {
        scene.zoom(factor);
        changed();
    };
    const controls = [
        ...(detail ? [mode.node] : []), ...(scene.messages.length ? [arrows.node] : []),
        ...(scene.path.length ? [path.node] : []), ...(series.length > 1 ? [node] : []),
        element("span", {}, button("Zoom in", zoomBy(3)), " ", button("Out", zoomBy(1 / 3)), " ",
                button("Whole run", zoomBy(100 / timeline.length / 2))),
    ];
    return card("timeline", "Timeline", controls, canvas.node, key, remarks);
}
