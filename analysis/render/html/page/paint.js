/* Draws a Viewport, layer by layer. */

/** @param {Pen} pen @param {Viewport} view */
function paintTimeAxis(pen, view) {
    const bottom = view.bottom + (view.rates.length ? RATES_HEIGHT : 0);
    for (const {value, text} of ticks(view.from, view.to, view.width / 100, TIME_UNITS)) {
        const x = Math.round(view.x(value)), half = pen.measureText(text).width / 2;
        box(pen, "line", x, LANES_TOP - 5, 1, bottom - LANES_TOP + 5);
        label(pen, text, Math.min(x, LANES_LEFT + view.width - half), 8, "center");
    }
    label(pen, "time", LANES_LEFT - 26, 8, "right");
}

/** @param {Pen} pen @param {Viewport} view */
function paintLaneNames(pen, view) {
    const {lanes, group} = view.timeline;
    const blamed = new Set(report.summary.findings.map(finding => finding.rank));
    for (let lane = 0; lane < lanes; lane += roundStep(15 / view.laneHeight))
        label(pen, `rank ${lane * group}`, LANES_LEFT - 8, view.middle(lane * group), "right",
              group === 1 && blamed.has(lane) ? "warning" : "faint");
}

/**
 * A pixel column for each bin, with its three shares stacked.
 * @param {Viewport} view
 */
function binImage(view) {
    const {lanes, bins} = view.timeline, height = view.laneHeight - view.laneGap;
    const inks = STATES.map(([ink]) => rgb(ink));
    const image = new ImageData(bins, lanes * view.laneHeight);
    for (let lane = 0; lane < lanes; lane++)
        for (let bin = 0; bin < bins; bin++) {
            const [compute, mpi, wait] = view.shares(lane, bin).map(share => share * height / 100);
            for (let y = 0; y < height; y++) {
                const at = 4 * ((lane * view.laneHeight + height - 1 - y) * bins + bin);
                const a = Math.max(0, Math.min(1, compute - y));
                const b = Math.max(0, Math.min(1, compute + mpi - y));
                const c = Math.max(0, Math.min(1, compute + mpi + wait - y));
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
 * By the colours that they were made for.
 * @type {Map<string, HTMLCanvasElement>}
 */
const binImages = new Map();

/** @param {Pen} pen @param {Viewport} view */
function paintBins(pen, view) {
    const image = binImages.get(colour("compute")) || binImage(view);
    binImages.set(colour("compute"), image);
    const width = view.timeline.binWidth, count = (view.to - view.from) / width;
    pen.imageSmoothingEnabled = count > view.width * devicePixelRatio;
    pen.drawImage(image, view.from / width, 0, count, image.height,
                  LANES_LEFT, LANES_TOP, view.width, image.height);
}

/**
 * Black or white, whichever can be read on a colour.
 * @param {string} ink
 */
function inkOn(ink) {
    const [red, green, blue] = rgb(ink);
    return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? "#000" : "#fff";
}

/** @param {Pen} pen @param {string} name @param {number} width */
function fittedName(pen, name, width) {
    return pen.measureText(name).width <= width ? name
                                                : shortened(pen, name.replace(/^MPI_/, ""), width);
}

/**
 * Blocks narrower than a pixel are summed into their pixel, which takes the colour of its longest.
 * @param {Pen} pen @param {Viewport} view @param {Block[]} blocks @param {number} top
 * @param {number} height @param {{fill: string, text: string}[]} styles  by label
 */
function paintBlocks(pen, view, blocks, top, height, styles) {
    const perNs = view.width / (view.to - view.from);
    let pixel = {x: 0, covered: 0, longest: 0, label: 0};
    /** @param {number} x @param {number} width @param {number} share @param {number} index */
    function fill(x, width, share, index) {
        pen.globalAlpha = Math.min(1, 0.25 + 0.75 * share);
        pen.fillStyle = styles[index].fill;
        pen.fillRect(x, top, width, height);
        pen.globalAlpha = 1;
    }
    const flush = () => pixel.covered && fill(pixel.x, 1, pixel.covered, pixel.label);
    pen.textAlign = "left";
    for (let i = firstBlock(blocks, view.from); i < blocks.length; i++) {
        const block = blocks[i];
        if (block.start > view.to)
            break;
        const x = view.x(Math.max(block.start, view.from));
        const width = view.x(Math.min(block.end, view.to)) - x;
        if (width >= 1) {
            fill(x, width > 4 ? width - 0.5 : width, block.inside / (block.end - block.start),
                 block.label);
            pen.fillStyle = styles[block.label].text;
            if (width > 36 && height >= 12 && block.count <= 1)
                pen.fillText(fittedName(pen, view.labels[block.label][0], width - 6), x + 4,
                             top + Math.min(height / 2, 9));
            continue;
        }
        if (Math.floor(x) !== pixel.x) {
            flush();
            pixel = {x: Math.floor(x), covered: 0, longest: -1, label: 0};
        }
        pixel.covered += block.inside * perNs;
        if (block.inside > pixel.longest)
            pixel = {...pixel, longest: block.inside, label: block.label};
    }
    flush();
}

/**
 * The stretches in which a rank was recorded.
 * @param {Pen} pen @param {Viewport} view @param {Strand} strand
 * @param {number} top @param {number} height
 */
function paintCompute(pen, view, strand, top, height) {
    const {binWidth, bins, shares} = view.timeline;
    const from = Math.max(strand.start, view.from), to = Math.min(strand.end, view.to);
    let start = from;
    for (let bin = Math.floor(from / binWidth); start < to; bin++) {
        const at = 3 * (strand.rank * bins + bin);
        const end = Math.min(to, bin * binWidth);
        if (end < to && bin < bins && shares[at] + shares[at + 1] + shares[at + 2] > 0)
            continue;
        if (end > start)
            box(pen, "compute", view.x(start), top, view.x(end) - view.x(start), height);
        start = (bin + 1) * binWidth;
    }
}

/** @param {Pen} pen @param {Viewport} view */
function paintCalls(pen, view) {
    const style = (/** @type {string} */ ink) => ({fill: colour(ink), text: inkOn(ink)});
    const named = new Map(view.functions.map((name, i) => [name, style(`call${i}`)]));
    const other = style("other"), region = style("line");
    const callStyles = view.labels.map(([name]) => named.get(name) || other);
    const regionStyles = view.labels.map(() => region);
    for (const strand of view.strands.flat()) {
        const band = view.band(strand.rank, strand.thread);
        const top = band.top, height = band.height - (band.height > 12 ? 1 : 0);
        const strip = strand.visits.length && height >= 30 ? 13 : 0;
        paintCompute(pen, view, strand, top, height - strip);
        paintBlocks(pen, view, strand.calls, top, height - strip, callStyles);
        if (strip)
            paintBlocks(pen, view, strand.visits, top + height - strip, strip, regionStyles);
    }
}

/** @param {Pen} pen @param {Viewport} view */
function paintPath(pen, view) {
    const along = new Path2D(), across = new Path2D();
    let before = NaN;
    for (const [rank, start, end] of view.path) {
        const y = Math.round(view.middle(rank));
        if (end >= view.from && start <= view.to) {
            const x = view.x(Math.max(start, view.from));
            along.moveTo(x, y);
            along.lineTo(view.x(Math.min(end, view.to)), y);
            if (start >= view.from && !isNaN(before)) {
                across.moveTo(x, before);
                across.lineTo(x, y);
            }
        }
        before = y;
    }
    const changes = view.path.filter(([, start]) => start > view.from && start < view.to).length;
    const thickness = view.laneHeight >= 12 ? 4 : 2;
    pen.strokeStyle = colour("card");
    pen.lineWidth = thickness + 2;
    pen.stroke(along);
    pen.strokeStyle = colour("ink");
    pen.lineWidth = 1.5;
    if (changes < view.width / 12)
        pen.stroke(across);
    pen.lineWidth = thickness;
    pen.stroke(along);
}

/** @param {Pen} pen @param {Viewport} view @param {number[][]} messages */
function paintArrows(pen, view, messages) {
    view.arrows = messages.map(row => ({
        x0: view.x(row[4]), y0: view.middle(row[0], row[1]),
        x1: view.x(row[4] + row[5]), y1: view.middle(row[2], row[3]), row,
    }));
    const lines = new Path2D(), heads = new Path2D();
    for (const {x0, y0, x1, y1} of view.arrows) {
        const angle = Math.atan2(y1 - y0, x1 - x0);
        lines.moveTo(x0, y0);
        lines.lineTo(x1, y1);
        heads.moveTo(x1, y1);
        for (const side of [-0.35, 0.35])
            heads.lineTo(x1 - 8 * Math.cos(angle + side), y1 - 8 * Math.sin(angle + side));
    }
    pen.strokeStyle = pen.fillStyle = colour("ink");
    pen.globalAlpha = 0.8;
    pen.lineWidth = 1;
    pen.stroke(lines);
    pen.fill(heads);
    pen.globalAlpha = 1;
}

/** @param {Viewport} view */
function rateScale(view) {
    const seen = view.rates.filter(([start, span]) =>
        start < view.to && start + span > view.from);
    const most = Math.max(1, ...seen.map(([, , ...rates]) => Math.max(...rates)));
    const y = (/** @type {number} */ rate) =>
        view.bottom + RATES_HEIGHT - 8 - rate / most * (RATES_HEIGHT - 22);
    return {seen, most, y};
}

/** @param {Pen} pen @param {Viewport} view */
function paintRateAxis(pen, view) {
    const {most, y} = rateScale(view);
    for (const {value, text} of ticks(0, most, 4, BYTE_UNITS)) {
        box(pen, "line", LANES_LEFT, Math.round(y(value)), view.width, 1);
        label(pen, value ? `${text}/s` : "0 B/s", LANES_LEFT - 8, y(value), "right");
    }
}

/** @param {Pen} pen @param {Viewport} view */
function paintRates(pen, view) {
    const {seen, y} = rateScale(view);
    pen.lineWidth = 1.5;
    ["sent", "received"].forEach((ink, i) => {
        let joined = false;
        pen.beginPath();
        for (const [start, span, ...rates] of seen) {
            if (rates[i] !== null) {
                const level = y(rates[i]);
                pen[joined ? "lineTo" : "moveTo"](view.x(Math.max(start, view.from)), level);
                pen.lineTo(view.x(Math.min(start + span, view.to)), level);
            }
            joined = rates[i] !== null;
        }
        pen.strokeStyle = colour(ink);
        pen.setLineDash(i ? [4, 2] : []);
        pen.stroke();
    });
    pen.setLineDash([]);
}
