/* Draws a Viewport's axes, its bins and what lies over the lanes. */

/** @param {Pen} pen @param {Viewport} port @param {number} bottom */
function paintTimeAxis(pen, port, bottom) {
    const room = pen.measureText(ticks(port.from, port.to, 8, TIME_UNITS).pop()?.text || "").width;
    for (const {value, text} of ticks(port.from, port.to, port.width / (room + 60), TIME_UNITS)) {
        const x = Math.round(port.x(value)), half = pen.measureText(text).width / 2;
        box(pen, "line", x, LANES_TOP - 5, 1, bottom - LANES_TOP + 5);
        label(pen, text, Math.min(x, LANES_LEFT + port.width - half), 8, "center");
    }
}

/**
 * The names of the culprit and of the selected rank come first.
 * @param {Pen} pen @param {Viewport} port
 */
function paintLaneNames(pen, port) {
    const every = roundStep(15 / port.laneHeight), selected = selectedRank();
    const usual = port.rows.filter((_, i) => i % every === 0).map(row => row.first);
    /** @type {number[]} */
    const taken = [];
    for (const rank of [selected, culprit(), ...usual]) {
        const y = port.middle(rank), isCulprit = rank === culprit();
        if (isCulprit && !isNaN(y))
            box(pen, "warning", LANES_LEFT - 5, y - port.laneHeight / 2, 3, port.laneHeight);
        if (isNaN(y) || taken.some(other => Math.abs(other - y) < 13))
            continue;
        taken.push(y);
        if (rank === selected)
            box(pen, "shade", 0, y - 8, LANES_LEFT - 6, 16);
        const ink = isCulprit ? "warning" : rank === selected ? "ink" : "faint";
        label(pen, `${isCulprit ? "▸" : ""}rank ${rank}`, LANES_LEFT - 8, y, "right", ink);
    }
}

/** @param {Pen} pen @param {Viewport} port */
function paintSteps(pen, port) {
    const seen =
        loopSteps.filter(([, , start, span]) => start < port.to && start + span > port.from);
    for (const [number, count, start, span, , isOutlier] of seen) {
        const [x, width] = port.across(start, start + span);
        const name = count > 1 ? `${number}–${number + count - 1}` : `${number}`;
        namedBox(pen, isOutlier ? "wait" : "line",
                 pen.measureText(name).width < width - 8 ? name : "",
                 x, LANES_TOP, Math.max(width - (width > 3 ? 1 : 0), isOutlier), STEPS_HEIGHT - 4);
    }
}

/**
 * A pixel column for each bin of a lane, with its three shares stacked.
 * @param {Timeline} timeline @param {number} height
 */
function binImage({lanes, bins, shares}, height) {
    const inks = STATES.map(([ink]) => rgb(ink));
    const image = new ImageData(bins, lanes * height);
    for (let bin = 0; bin < lanes * bins; bin++) {
        const [compute, mpi, wait] = [0, 1, 2].map(i => shares[3 * bin + i] * height / 100);
        for (let y = 0; y < height; y++) {
            const at = 4 * ((Math.floor(bin / bins + 1) * height - 1 - y) * bins + bin % bins);
            const a = clamp(compute - y, 0, 1), b = clamp(compute + mpi - y, 0, 1);
            const c = clamp(compute + mpi + wait - y, 0, 1);
            for (let i = 0; i < 3; i++)
                image.data[at + i] =
                    (a * inks[0][i] + (b - a) * inks[1][i] + (c - b) * inks[2][i]) / c;
            image.data[at + 3] = 255 * c;
        }
    }
    const canvas = element("canvas", {width: `${image.width}`, height: `${image.height}`});
    /** @type {Pen} */ (canvas.getContext("2d")).putImageData(image, 0, 0);
    return canvas;
}

/**
 * By the colours and the height that they were made for.
 * @type {Map<string, HTMLCanvasElement>}
 */
const binImages = new Map();

/**
 * Below all else. Where the rank's own gaps are not known, what the bins leave open shows them.
 * @param {Pen} pen @param {Viewport} port @param {Row} row
 */
function paintLeftOut(pen, port, row) {
    const {top, height} = port.band(row), stripes = new Path2D();
    for (let x = LANES_LEFT - height - (top + height) % 8; x < LANES_LEFT + port.width; x += 8) {
        stripes.moveTo(x, top + height);
        stripes.lineTo(x + height, top);
    }
    pen.save();
    pen.beginPath();
    for (const [start, end] of row.lane ? row.lane.leftOut : [[port.from, port.to]]) {
        const [x, width] = port.across(start, end);
        pen.rect(x, top, width, height);
    }
    pen.clip();
    pen.strokeStyle = colour("line");
    pen.lineWidth = 1.5;
    pen.stroke(stripes);
    pen.restore();
}

/** @param {Pen} pen @param {Viewport} port @param {Row} row */
function paintBins(pen, port, row) {
    const {timeline} = port, {top, height} = port.band(row);
    const pixels = Math.min(height, Math.floor(1000 / timeline.lanes));
    const key = `${colour("compute")} ${pixels}`;
    const image = binImages.get(key) || binImage(timeline, pixels);
    binImages.set(key, image);
    const count = (port.to - port.from) / timeline.binWidth;
    const isShared = port.hasSingleRanks && timeline.group > 1;
    pen.imageSmoothingEnabled = count > port.width * devicePixelRatio;
    pen.globalAlpha = isShared ? 0.3 : 1;
    pen.drawImage(image, (port.from - timeline.from) / timeline.binWidth,
                  Math.floor(row.first / timeline.group) * pixels, count, pixels,
                  LANES_LEFT, top, port.width, height);
    pen.globalAlpha = 1;
    if (isShared && height >= 12)
        label(pen, `the mean of ${binRanksText(timeline, row)}`, LANES_LEFT + 4, top + 9, "left",
              "ink");
}

/** @param {Timeline} timeline @param {Row} row */
function binRanksText({group}, row) {
    const first = row.first - row.first % group;
    return ranksText(first, Math.min(first + group, WORLD) - 1);
}

/** @param {Pen} pen @param {Viewport} port @param {number[][]} path */
function paintPath(pen, port, path) {
    const along = new Path2D(), across = new Path2D();
    let before = NaN;
    for (const [rank, start, end] of path) {
        const y = Math.round(port.middle(rank));
        if (end >= port.from && start <= port.to && !isNaN(y)) {
            const [x, width] = port.across(start, end);
            along.moveTo(x, y);
            along.lineTo(x + width, y);
            if (start >= port.from && !isNaN(before)) {
                across.moveTo(x, before);
                across.lineTo(x, y);
            }
        }
        before = y;
    }
    const changes = path.filter(([, start]) => start > port.from && start < port.to).length;
    const thickness = port.laneHeight >= 12 ? 3 : 2;
    pen.strokeStyle = colour("card");
    pen.lineWidth = thickness + 2;
    pen.stroke(along);
    pen.strokeStyle = colour("ink");
    pen.lineWidth = 1.5;
    if (changes < port.width / 12)
        pen.stroke(across);
    pen.lineWidth = thickness;
    pen.stroke(along);
}

/** @param {Pen} pen @param {Viewport} port @param {number[][]} messages */
function paintArrows(pen, port, messages) {
    port.arrows = messages.map(row => ({
        x0: port.x(row[4]), y0: port.middle(row[0], row[1]),
        x1: port.x(row[4] + row[5]), y1: port.middle(row[2], row[3]), row,
    }));
    const lines = new Path2D(), heads = new Path2D();
    for (const {x0, y0, x1, y1} of port.arrows) {
        const angle = Math.atan2(y1 - y0, x1 - x0);
        lines.moveTo(x0, y0);
        lines.lineTo(x1, y1);
        heads.moveTo(x1, y1);
        for (const side of [-0.35, 0.35])
            heads.lineTo(x1 - 8 * Math.cos(angle + side), y1 - 8 * Math.sin(angle + side));
    }
    pen.strokeStyle = pen.fillStyle = colour("ink");
    pen.globalAlpha = 0.7;
    pen.lineWidth = 1;
    pen.stroke(lines);
    pen.fill(heads);
    pen.globalAlpha = 1;
}
