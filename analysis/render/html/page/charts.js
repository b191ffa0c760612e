/* Bar charts: time per rank, and the sizes of messages. */

const CHART_HEIGHT = 250;
const STATES = [["compute", "compute"], ["mpi", "in MPI"], ["wait", "waiting for another rank"]];

/**
 * @typedef {object} Bars
 * @property {{parts: number[], mark?: number, name: string, tip: string}[]} bars
 * @property {string[]} inks  of the parts, from the bottom
 * @property {Units} units
 * @property {string} xTitle
 * @property {string} yTitle
 */

/** @param {string} description @param {() => Bars} current */
function barChart(description, current) {
    const LEFT = 66, TOP = 8, BOTTOM = CHART_HEIGHT - 36;
    let slot = 1;
    /** @param {Pen} pen @param {number} width */
    function paint(pen, width) {
        const {bars, inks, units, xTitle, yTitle} = current();
        const most = Math.max(1, ...bars.map(bar =>
            Math.max(bar.mark || 0, bar.parts.reduce((a, b) => a + b, 0))));
        const scale = (BOTTOM - TOP) / most;
        slot = (width - LEFT) / bars.length;
        for (const {value, text} of ticks(0, most, 6, units)) {
            box(pen, "line", LEFT, Math.round(BOTTOM - value * scale), width, 1);
            label(pen, text, LEFT - 6, BOTTOM - value * scale, "right");
        }
        const thickness = slot < 6 ? slot : Math.min(0.75 * slot, 64);
        const room = Math.max(...bars.map(bar => pen.measureText(bar.name).width)) + 10;
        const every = bars.length > 40 ? roundStep(room / slot) : Math.ceil(room / slot);
        bars.forEach((bar, i) => {
            const middle = LEFT + (i + 0.5) * slot;
            const left = Math.round(middle - thickness / 2);
            const across = Math.round(middle + thickness / 2) - left;
            let y = BOTTOM;
            bar.parts.forEach((part, p) => {
                y -= part * scale;
                box(pen, inks[p], left, y, across, part * scale);
            });
            if (bar.mark !== undefined)
                box(pen, "ink", left, Math.round(BOTTOM - bar.mark * scale) - 1, across, 2);
            if (i % every === 0 && middle + room / 2 - 5 <= width)
                label(pen, bar.name, middle, BOTTOM + 11, "center");
        });
        label(pen, xTitle, (LEFT + width) / 2, CHART_HEIGHT - 7, "center");
        sideLabel(pen, yTitle, BOTTOM / 2);
    }
    return picture(description, () => CHART_HEIGHT, paint, x => {
        const bar = current().bars[Math.floor((x - LEFT) / slot)];
        return bar ? bar.tip : "";
    });
}

/** @param {Charts["ranks"]} ranks */
function rankCard({group, bars: flat}) {
    const parts = [...STATES, ["other", "mpitally or paused"]];
    const bars = rowsOf(flat, 6).map(row =>
        row[4] === null ? null : {parts: row.slice(0, 4), busiest: row[4], most: row[5]});
    /** @param {(typeof bars)[0]} bar @param {number} i */
    function toBar(bar, i) {
        const lines = !bar ? ["no trace"] :
            bar.parts.flatMap((ns, p) => ns ? [`${parts[p][1]}: ${timeText(ns)}`] : []);
        if (bar && group > 1)
            lines.push(`most compute: rank ${bar.busiest}, ${timeText(bar.most)}`);
        return {parts: bar ? bar.parts : [], mark: bar && group > 1 ? bar.most : undefined,
                name: String(i * group), tip: [ranksText(i, group), ...lines].join("\n")};
    }
    const content = {bars: bars.map(toBar), inks: parts.map(([ink]) => ink), units: TIME_UNITS,
                     xTitle: "rank", yTitle: "time"};
    const shown = parts.filter((_, p) => bars.some(bar => bar && bar.parts[p] > bar.most / 100));
    const made = card("ranks", "Time per rank", [], barChart("Time per rank", () => content).node,
                      legend(shown));
    if (group > 1)
        made.append(caption(`Binned: a bar is the mean of ${group} ranks, and its mark the most ` +
                            "compute among them."));
    return made;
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
    const measure = choice(["Messages", "Bytes"], () => chart.repaint());
    const chart = barChart("Message sizes", () => ({
        bars: sizeClasses(sizes).map(([size, messages, bytes]) => ({
            parts: [measure.index ? bytes : messages],
            name: exact(size),
            tip: (size < 2 ? exact(size) : `${exact(size)} to under ${exact(2 * size)}`) +
                 `\n${counted(messages, "message")}\n${bytesText(bytes)} in all`,
        })),
        inks: ["middle"],
        units: measure.index ? BYTE_UNITS : COUNT_UNITS,
        xTitle: "size, from this to under twice it",
        yTitle: measure.index ? "bytes sent" : "messages sent",
    }));
    return card("sizes", "Message sizes", [measure.node], chart.node);
}
