/* The chart below the timeline's lanes: the interconnect's rates, or a counter's. */

const COUNTER_HEIGHT = 96;

/**
 * @typedef {object} Curve
 * @property {string} name
 * @property {string} ink
 * @property {boolean} [isDashed]
 * @property {number[][]} steps  start, duration and value, which is null if not known
 * @typedef {{curves: Curve[], units: Units, legend: string[][]}} Plot
 */

/** @param {Units} units @returns {Units} */
const perSecond = units => units.map(([factor, name]) => [factor, `${name}/s`]);

/** @param {Names["events"][0]} event @returns {Units} */
function eventUnits({unit, isLevel}) {
    if (!isLevel && unit === "uJ")
        return [[1e9, " kW"], [1e6, " W"], [1e3, " mW"], [1, " µW"]];
    if (!isLevel && unit === "mJ")
        return [[1e6, " kW"], [1e3, " W"], [1, " mW"]];
    if (unit === "%")
        return [[1, "%"]];
    const units = unit === "bytes" ? BYTE_UNITS : unit === "ns" ? TIME_UNITS : COUNT_UNITS;
    return isLevel ? units : perSecond(units);
}

/** @param {Timeline["rates"][0]} series @returns {Plot} */
function ratePlot({steps}) {
    const rows = rowsOf(steps, 4);
    const curves = ["sent", "received"].map((name, i) => ({
        name, ink: name, isDashed: i > 0, steps: rows.map(row => [row[0], row[1], row[2 + i]])}));
    return {curves, units: perSecond(BYTE_UNITS),
            legend: [["sent", "sent on the interconnect"],
                     ["received", "received (dashed; other jobs included)"]]};
}

/**
 * The chief rank's or its node's, over the others in view.
 * @param {Viewport} port @param {number} number
 */
function eventPlot(port, number) {
    const event = report.names.events[number];
    const ownerOf = (/** @type {number} */ rank) =>
        event.isOfNode ? (rankFigures.get(rank) || [-1])[0] : rank;
    const nameOf = (/** @type {number} */ owner) =>
        event.isOfNode ? report.names.nodes[owner] : `rank ${owner}`;
    const chief = ownerOf(chiefRank()), owners = new Set(ranksInView().map(ownerOf));
    const {data} = laneOf(chiefRank(), port.from, port.to)?.detail || details[details.length - 1];
    const curves = data.counts.filter(series => series.event === number && owners.has(series.owner))
        .sort((a, b) => Number(a.owner === chief) - Number(b.owner === chief))
        .map(({owner, values}) => {
            const span = (data.to - data.from) / values.length;
            return {name: nameOf(owner), ink: owner === chief ? "sent" : "system",
                    steps: values.map((value, i) =>
                        [data.from + i * span, span, /** @type {number} */ (value)])};
        });
    const others = curves.some(({ink}) => ink !== "sent")
        ? [["system", `of other ${event.isOfNode ? "nodes" : "ranks"}`]] : [];
    const own = curves.some(({ink}) => ink === "sent") ? `of ${nameOf(chief)}` : "";
    return {curves, units: eventUnits(event),
            legend: [...(own ? [["sent", `${event.name} ${own}`]] : []), ...others]};
}

/**
 * What can be drawn there, by name.
 * @param {Timeline} timeline @returns {{name: string, plot: (port: Viewport) => ?Plot}[]}
 */
function plotChoices({rates}) {
    const hasTraffic = rates.length > 0 &&
        rowsOf(rates[0].steps, 4).some(([, , sent, received]) => sent > 0 || received > 0);
    const events = [...new Set(details.flatMap(({data}) => data.counts.map(({event}) => event)))];
    const none = {name: "No counter", plot: () => null};
    const wires = (hasTraffic ? rates : []).map(series =>
        ({name: `Interconnect of ${series.name}`, plot: () => ratePlot(series)}));
    const counted = events.map(event => ({name: report.names.events[event].name,
        plot: (/** @type {Viewport} */ port) => eventPlot(port, event)}));
    return hasTraffic && figure("nodes") > 1 ? [...wires, ...counted, none]
                                             : [none, ...wires, ...counted];
}

/** @param {Pen} pen @param {Viewport} port @param {Plot} plot @param {number} top */
function paintPlot(pen, port, {curves, units}, top) {
    const seen = curves.map(({steps}) =>
        steps.filter(([start, span]) => start < port.to && start + span > port.from));
    const most = seen.flat().reduce((high, [, , value]) => Math.max(high, value), 1);
    const y = (/** @type {number} */ value) =>
        top + COUNTER_HEIGHT - 8 - value / most * (COUNTER_HEIGHT - 22);
    for (const {value, text} of ticks(0, most, 4, units)) {
        box(pen, "line", LANES_LEFT, Math.round(y(value)), port.width, 1);
        label(pen, text, LANES_LEFT - 8, y(value), "right");
    }
    curves.forEach(({ink, isDashed}, i) => {
        let joined = false;
        pen.beginPath();
        for (const [start, span, value] of seen[i]) {
            const [x, width] = port.across(start, start + span);
            if (value !== null) {
                pen[joined ? "lineTo" : "moveTo"](x, y(value));
                pen.lineTo(x + width, y(value));
            }
            joined = value !== null;
        }
        pen.strokeStyle = colour(ink);
        pen.lineWidth = 1.5;
        pen.setLineDash(isDashed ? [4, 2] : []);
        pen.stroke();
    });
    pen.setLineDash([]);
}

/** @param {Plot} plot @param {number} time */
function explainPlot({curves, units}, time) {
    const found = curves.filter(({ink}, i) => ink !== "system" || i < 4).flatMap(({name, steps}) =>
        steps.filter(([start, span, value]) =>
            time >= start && time < start + span && value !== null)
            .map(([, span, value]) => ({span, text: `${name} ${withUnit(value, units)}`})));
    return !found.length ? ""
        : [`mean over ${timeText(found[0].span)}`, ...found.map(({text}) => text)].join("\n");
}
