/* Draws a Scene, layer by layer. */

/** @param {Pen} pen @param {Scene} scene */
function paintTimeAxis(pen, scene) {
    const bottom = scene.bottom + (scene.rates.length ? RATES_HEIGHT : 0);
    for (const {value, text} of ticks(scene.from, scene.to, scene.width / 100, TIME_UNITS)) {
        const x = Math.round(scene.x(value)), half = pen.measureText(text).width / 2;
        box(pen, "line", x, SCENE_TOP - 5, 1, bottom - SCENE_TOP + 5);
        label(pen, text, Math.min(x, SCENE_LEFT + scene.width - half), 8, "center");
    }
    label(pen, "time", SCENE_LEFT - 26, 8, "right");
}

/** @param {Pen} pen @param {Scene} scene */
function paintLaneNames(pen, scene) {
    const {lanes, group} = scene.timeline;
    const blamed = new Set(report.summary.findings.map(finding => finding.rank));
    for (let lane = 0; lane < lanes; lane += roundStep(15 / scene.laneHeight))
        label(pen, `rank ${lane * group}`, SCENE_LEFT - 8, scene.middle(lane * group), "right",
              group === 1 && blamed.has(lane) ? "warning" : "faint");
}

/**
 * A pixel column for each bin, with its three shares stacked.
 * @param {Scene} scene
 */
function binImage(scene) {
    const {lanes, bins} = scene.timeline, height = scene.laneHeight - scene.laneGap;
    const inks = STATES.map(([ink]) => rgb(ink));
    const image = new ImageData(bins, lanes * scene.laneHeight);
    for (let lane = 0; lane < lanes; lane++)
        for (let bin = 0; bin < bins; bin++) {
            const [compute, mpi, wait] = scene.shares(lane, bin).map(share => share * height / 100);
            for (let y = 0; y < height; y++) {
                const at = 4 * ((lane * scene.laneHeight + height - 1 - y) * bins + bin);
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

/** @param {Pen} pen @param {Scene} scene */
function paintBins(pen, scene) {
    const image = binImages.get(colour("compute")) || binImage(scene);
    binImages.set(colour("compute"), image);
    const width = scene.timeline.binWidth, count = (scene.to - scene.from) / width;
    pen.imageSmoothingEnabled = count > scene.width * devicePixelRatio;
    pen.drawImage(image, scene.from / width, 0, count, image.height,
                  SCENE_LEFT, SCENE_TOP, scene.width, image.height);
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
 * @param {Pen} pen @param {Scene} scene @param {Block[]} blocks @param {number} top
 * @param {number} height @param {{fill: string, text: string}[]} styles  by label
 */
function paintBlocks(pen, scene, blocks, top, height, styles) {
    const perNs = scene.width / (scene.to - scene.from);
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
    for (let i = firstBlock(blocks, scene.from); i < blocks.length; i++) {
        const block = blocks[i];
        if (block.start > scene.to)
            break;
        const x = scene.x(Math.max(block.start, scene.from));
        const width = scene.x(Math.min(block.end, scene.to)) - x;
        if (width >= 1) {
            fill(x, width > 4 ? width - 0.5 : width, block.inside / (block.end - block.start),
                 block.label);
            pen.fillStyle = styles[block.label].text;
            if (width > 36 && height >= 12 && block.count <= 1)
                pen.fillText(fittedName(pen, scene.labels[block.label][0], width - 6), x + 4,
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
 * @param {Pen} pen @param {Scene} scene @param {Strand} strand
 * @param {number} top @param {number} height
 */
function paintCompute(pen, scene, strand, top, height) {
    const {binWidth, bins, shares} = scene.timeline;
    const from = Math.max(strand.start, scene.from), to = Math.min(strand.end, scene.to);
    let start = from;
    for (let bin = Math.floor(from / binWidth); start < to; bin++) {
        const at = 3 * (strand.rank * bins + bin);
        const end = Math.min(to, bin * binWidth);
        if (end < to && bin < bins && shares[at] + shares[at + 1] + shares[at + 2] > 0)
            continue;
        if (end > start)
            box(pen, "compute", scene.x(start), top, scene.x(end) - scene.x(start), height);
        start = (bin + 1) * binWidth;
    }
}

/** @param {Pen} pen @param {Scene} scene */
function paintCalls(pen, scene) {
    const style = (/** @type {string} */ ink) => ({fill: colour(ink), text: inkOn(ink)});
    const named = new Map(scene.functions.map((name, i) => [name, style(`call${i}`)]));
    const other = style("other"), region = style("line");
    const callStyles = scene.labels.map(([name]) => named.get(name) || other);
    const regionStyles = scene.labels.map(() => region);
    for (const strand of scene.strands.flat()) {
        const band = scene.band(strand.rank, strand.thread);
        const top = band.top, height = band.height - (band.height > 12 ? 1 : 0);
        const strip = strand.visits.length && height >= 30 ? 13 : 0;
        paintCompute(pen, scene, strand, top, height - strip);
        paintBlocks(pen, scene, strand.calls, top, height - strip, callStyles);
        if (strip)
            paintBlocks(pen, scene, strand.visits, top + height - strip, strip, regionStyles);
    }
}

/** @param {Pen} pen @param {Scene} scene */
function paintPath(pen, scene) {
    const along = new Path2D(), across = new Path2D();
    let before = NaN;
    for (const [rank, start, end] of scene.path) {
        const y = Math.round(scene.middle(rank));
        if (end >= scene.from && start <= scene.to) {
            const x = scene.x(Math.max(start, scene.from));
            along.moveTo(x, y);
            along.lineTo(scene.x(Math.min(end, scene.to)), y);
            if (start >= scene.from && !isNaN(before)) {
                across.moveTo(x, before);
                across.lineTo(x, y);
            }
        }
        before = y;
    }
    const changes = scene.path.filter(([, start]) => start > scene.from && start < scene.to).length;
    const thickness = scene.laneHeight >= 12 ? 4 : 2;
    pen.strokeStyle = colour("card");
    pen.lineWidth = thickness + 2;
    pen.stroke(along);
    pen.strokeStyle = colour("ink");
    pen.lineWidth = 1.5;
    if (changes < scene.width / 12)
        pen.stroke(across);
    pen.lineWidth = thickness;
    pen.stroke(along);
}

/** @param {Pen} pen @param {Scene} scene @param {number[][]} messages */
function paintArrows(pen, scene, messages) {
    scene.arrows = messages.map(row => ({
        x0: scene.x(row[4]), y0: scene.middle(row[0], row[1]),
        x1: scene.x(row[4] + row[5]), y1: scene.middle(row[2], row[3]), row,
    }));
    const lines = new Path2D(), heads = new Path2D();
    for (const {x0, y0, x1, y1} of scene.arrows) {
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

/** @param {Scene} scene */
function rateScale(scene) {
    const seen = scene.rates.filter(([start, span]) =>
        start < scene.to && start + span > scene.from);
    const most = Math.max(1, ...seen.map(([, span, ...bytes]) => 1e9 * Math.max(...bytes) / span));
    const y = (/** @type {number} */ rate) =>
        scene.bottom + RATES_HEIGHT - 8 - rate / most * (RATES_HEIGHT - 22);
    return {seen, most, y};
}

/** @param {Pen} pen @param {Scene} scene */
function paintRateAxis(pen, scene) {
    const {most, y} = rateScale(scene);
    for (const {value, text} of ticks(0, most, 4, BYTE_UNITS)) {
        box(pen, "line", SCENE_LEFT, Math.round(y(value)), scene.width, 1);
        label(pen, value ? `${text}/s` : "0 B/s", SCENE_LEFT - 8, y(value), "right");
    }
}

/** @param {Pen} pen @param {Scene} scene */
function paintRates(pen, scene) {
    const {seen, y} = rateScale(scene);
    pen.lineWidth = 1.5;
    ["sent", "received"].forEach((ink, i) => {
        let joined = false;
        pen.beginPath();
        for (const [start, span, ...bytes] of seen) {
            if (bytes[i] >= 0) {
                const level = y(1e9 * bytes[i] / span);
                pen[joined ? "lineTo" : "moveTo"](scene.x(Math.max(start, scene.from)), level);
                pen.lineTo(scene.x(Math.min(start + span, scene.to)), level);
            }
            joined = bytes[i] >= 0;
        }
        pen.strokeStyle = colour(ink);
        pen.setLineDash(i ? [4, 2] : []);
        pen.stroke();
    });
    pen.setLineDash([]);
}
