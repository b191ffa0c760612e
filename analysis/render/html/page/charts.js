/* Bar charts: time per rank, the main loop's steps, and the sizes of messages. */

const CHART_HEIGHT = 250;
const STATES = [["compute", "compute"], ["mpi", "in MPI"], ["wait", "waiting for another rank"]];

/**
 * @typedef {object} Bar
 * @property {number[]} parts
 * @property {string} name
 * @property {string} tip
 * @property {number} [mark]
 * @property {boolean} [isFlagged]
 * @property {() => void} [open]  on a click, or Enter
 *
 * @typedef {object} Bars
 * @property {Bar[]} bars
 * @property {string[]} inks  of the parts, from the bottom
 * @property {Units} units
 * @property {string} xTitle
 * @property {string} yTitle
 */

/** @param {string} description @param {() => Bars} current */
function barChart(description, current) {
    const LEFT = 66, TOP = 8, BOTTOM = CHART_HEIGHT - 36;
    const panel = element("p", {class: "chosen", "aria-live": "polite"});
    let slot = 1, chosen = -1;
    /** @param {Pen} pen @param {number} width */
    function paint(pen, width) {
        const {bars, inks, units, xTitle, yTitle} = current();
        const most = bars.reduce((high, bar) =>
            Math.max(high, bar.mark || 0, bar.parts.reduce((a, b) => a + b, 0)), 1);
        const scale = (BOTTOM - TOP) / most;
        slot = (width - LEFT) / bars.length;
        for (const {value, text} of ticks(0, most, 6, units)) {
            box(pen, "line", LEFT, Math.round(BOTTOM - value * scale), width, 1);
            label(pen, text, LEFT - 6, BOTTOM - value * scale, "right");
        }
        const thickness = slot < 6 ? slot : Math.min(0.75 * slot, 64);
        const room = Math.max(...bars.slice(-64).map(bar => pen.measureText(bar.name).width)) + 10;
        const every = bars.length > 40 ? roundStep(room / slot) : Math.ceil(room / slot);
        bars.forEach((bar, i) => {
            const middle = LEFT + (i + 0.5) * slot;
            const left = Math.round(middle - thickness / 2);
            const across = Math.max(Math.round(middle + thickness / 2) - left, 1);
            let y = BOTTOM;
            bar.parts.forEach((part, p) => {
                y -= part * scale;
                box(pen, inks[p], left, y, across, part * scale);
            });
            if (bar.mark !== undefined)
                box(pen, "ink", left, Math.round(BOTTOM - bar.mark * scale) - 1, across, 2);
            if (bar.isFlagged)
                box(pen, "warning", left - 1, BOTTOM + 2, across + 2, 3);
            if (i === chosen)
                outline(pen, left, y, across, BOTTOM - y);
            if (i % every === 0 && middle + room / 2 - 5 <= width)
                label(pen, bar.name, middle, BOTTOM + 13, "center");
        });
        label(pen, xTitle, (LEFT + width) / 2, CHART_HEIGHT - 7, "center");
        sideLabel(pen, yTitle, BOTTOM / 2);
        panel.textContent = bars[chosen] ? bars[chosen].tip.replace(/\n/g, "; ") : "";
    }
    /** @param {number} x @returns {Bar | undefined} */
    const barAt = x => current().bars[Math.floor((x - LEFT) / slot)];
    const drawn = picture(description, () => CHART_HEIGHT, paint, x => barAt(x)?.tip || "");
    /** @param {number} steps */
    const move = steps => () => {
        chosen = clamp(chosen + steps, 0, current().bars.length - 1);
        drawn.repaint();
    };
    drawn.canvas.onclick = event => barAt(event.offsetX)?.open?.();
    onKeys(drawn.canvas, {
        ArrowLeft: move(-1), ArrowRight: move(1), "Shift+ArrowLeft": move(-10),
        "Shift+ArrowRight": move(10), Home: move(-Infinity), End: move(Infinity),
        Enter: () => current().bars[chosen]?.open?.(),
    });
    return {node: element("div", {}, drawn.node, panel), repaint: drawn.repaint};
}

const RANK_PARTS = [...STATES, ["other", "mpitally or paused"]];

/** @param {number} first @param {number} last @param {?number[]} parts @returns {Bar} */
function rankBar(first, last, parts) {
    const lines = !parts ? ["no trace"] :
        parts.flatMap((ns, p) => ns ? [`${RANK_PARTS[p][1]}: ${timeText(ns)}`] : []);
    return {parts: parts || [], name: String(first),
            tip: [ranksText(first, last), ...lines].join("\n"),
            isFlagged: culprit() >= first && culprit() <= last};
}

/** @param {number} rank */
const openRank = rank => report.timeline ? goToTimeline({rank}) : setView(viewOfRank(rank), true);

/**
 * Single ranks once few enough are in view.
 * @param {Charts["ranks"]} ranks @returns {Bar[]}
 */
function rankBars({group, bars}) {
    const shown = ranksInView();
    if (rankFigures.size && shown.length <= MOST_SINGLE_RANKS)
        return shown.map(rank => ({...rankBar(rank, rank, rankFigures.get(rank)?.slice(1) || null),
                                   open: () => openRank(rank)}));
    return rowsOf(bars, 6).map(([compute, mpi, wait, other, busiest, most], i) => {
        const bar = rankBar(i * group, Math.min((i + 1) * group, WORLD) - 1,
                            busiest === null ? null : [compute, mpi, wait, other]);
        return busiest === null ? bar : {...bar, mark: most, open: () => openRank(busiest),
            tip: `${bar.tip}\nmost compute: rank ${busiest}, ${timeText(most)}`};
    });
}

/** @param {Charts["ranks"]} ranks */
function rankCard(ranks) {
    const content = {bars: rankBars(ranks), inks: RANK_PARTS.map(([ink]) => ink), units: TIME_UNITS,
                     xTitle: "rank", yTitle: "time"};
    const chart = barChart("Time per rank", () => content), note = caption("");
    const shown = RANK_PARTS.filter((_, p) =>
        content.bars.some(({parts}) => parts[p] > parts[0] / 100));
    const key = element("div", {});
    follow(["ranks", "culprit"], () => {
        key.replaceChildren(legend([...shown, ...culpritLegend()]));
        content.bars = rankBars(ranks);
        note.textContent = !content.bars.some(bar => bar.mark !== undefined) ? ""
            : "Binned: a bar " +
            `is the mean of ${ranks.group} ranks, and its mark the most compute among them.`;
        chart.repaint();
    });
    return card("ranks", "Time per rank", [], chart.node, key, note);
}

function stepCard() {
    const bars = loopSteps.map(step => {
        const [number, count, from, span, , isOutlier] = step;
        return {parts: isOutlier ? [0, span / count] : [span / count], name: String(number),
                tip: stepText(step), open: () => goToTimeline({from, to: from + span})};
    });
    const content = {bars, inks: ["middle", "wait"], units: TIME_UNITS, xTitle: "step",
                     yTitle: "time of a step"};
    return card("steps", "Steps of the main loop", [], barChart("Steps", () => content).node,
                ...(loopSteps.some(step => step[5]) ? [legend([["wait", "outlier"]])] : []));
}

/**
 * A row for every power of two from the least to the greatest.
 * @param {number[]} flat
 */
function sizeClasses(flat) {
    const found = new Map(rowsOf(flat, 4).map(([size, , ...sums]) => [size, [size, ...sums]]));
    const classes = [];
    for (let size = flat[0]; size <= flat[flat.length - 4]; size = 2 * size || 1)
        classes.push(found.get(size) || [size, 0, 0]);
    return classes;
}

/** @param {number[]} sizes */
function sizeCard(sizes) {
    if (!sizes.length)
        return card("sizes", "Message sizes", [], caption("No point-to-point message was sent."));
    /** @param {number} bytes */
    function exact(bytes) {
        const [factor, name] = unitFor(bytes, BINARY_UNITS);
        return bytes / factor + name;
    }
    const measure = viewChoice("sizes", ["Messages", "Bytes"]);
    const chart = barChart("Message sizes", () => ({
        bars: sizeClasses(sizes).map(([size, messages, bytes]) => ({
            parts: [measure.index() ? bytes : messages],
            name: exact(size),
            tip: (size < 2 ? exact(size) : `${exact(size)} to under ${exact(2 * size)}`) +
                 `\n${counted(messages, "message")}\n${bytesText(bytes)} in all`,
        })),
        inks: ["middle"],
        units: measure.index() ? BYTE_UNITS : COUNT_UNITS,
        xTitle: "size, from this to under twice it",
        yTitle: measure.index() ? "bytes sent" : "messages sent",
    }));
    follow(["sizes"], chart.repaint);
    return card("sizes", "Message sizes", [measure.node], chart.node);
}
