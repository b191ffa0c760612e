/* Who sent how much to whom. It zooms down to single ranks. */

/** A colour for each share from 0 to 1, of steadily changing lightness. */
function heatScale() {
    const stops = ["low", "middle", "high"].map(rgb);
    return (/** @type {number} */ share) => {
        const step = share < 0.5 ? 0 : 1, along = 2 * share - step;
        return `rgb(${stops[step].map((from, i) => from + along * (stops[step + 1][i] - from))})`;
    };
}

/**
 * Logarithmic if the values lie far apart.
 * @param {number[]} values
 * @returns {{least: number, most: number, logarithmic: boolean, share: (value: number) => number}}
 */
function heatRange(values) {
    const most = values.reduce((a, b) => Math.max(a, b), 1);
    const least = values.reduce((a, b) => b > 0 ? Math.min(a, b) : a, most);
    if (most <= 50 * least)
        return {least: 0, most, logarithmic: false, share: value => value / most};
    return {least, most, logarithmic: true,
            share: value => Math.log(Math.max(value / least, 1)) / Math.log(most / least)};
}

/** Each kind's count is in that field of a cell, and its bytes in the next. */
const TRAFFIC = [{name: "Point-to-point", noun: "message", field: 2},
                 {name: "One-sided", noun: "one-sided transfer", field: 4}];

const MATRIX_LEFT = 58, MATRIX_TOP = 8, MOST_CELLS = 64, LEAST_SQUARE = 8;

/**
 * @typedef {{sender: number, receiver: number, size: number}} Square
 * @typedef {Square & {group: number, count: number, cells: number[][], isPartial: boolean,
 *                     isOfNodes: boolean}} Grid  its cells are numbered from the square's corner
 */

/**
 * As far as the job allows.
 * @param {number} sender @param {number} receiver @param {number} wanted
 */
function squareAt(sender, receiver, wanted) {
    const size = Math.round(clamp(wanted, Math.min(LEAST_SQUARE, WORLD), WORLD));
    const corner = (/** @type {number} */ at) => Math.round(clamp(at, 0, WORLD - size));
    return {sender: corner(sender), receiver: corner(receiver), size};
}

function squareInView() {
    const [sender, receiver, size] = viewText("square").split("-").map(Number);
    return sender + receiver + size > 0 ? squareAt(sender, receiver, size) : squareAt(0, 0, WORLD);
}

/** @param {Square} square */
const viewOfSquare = ({sender, receiver, size}) =>
    ({square: size < WORLD ? `${sender}-${receiver}-${size}` : null});

/** @param {number} factor @param {number[]} [pair]  that comes into the middle */
function zoomSquare(factor, pair) {
    const {sender, receiver, size} = squareInView(), wanted = Math.max(size / factor, LEAST_SQUARE);
    const [from, to] = pair || [sender + size / 2, receiver + size / 2];
    return viewOfSquare(squareAt(from - wanted / 2, to - wanted / 2, wanted));
}

const requestPairs = requester();
/** @type {?{key: string, pairs: Pairs}} */
let servedPairs = null;

/** @param {Square} square @returns {Pairs} */
function pairsFor(square) {
    const {pairs, rankMatrix: {cells}} = report.charts, key = JSON.stringify(square);
    if (!pairs)
        return {total: cells.length / 6, cells};
    if (6 * pairs.total > pairs.cells.length)
        requestPairs(key, async () => {
            const more = await ask("pairs", square);
            servedPairs = more && {key, pairs: more};
        });
    return servedPairs && servedPairs.key === key ? servedPairs.pairs : pairs;
}

/** @param {boolean} isOfNodes @returns {Grid} */
function gridInView(isOfNodes) {
    const square = squareInView(), whole = report.charts[isOfNodes ? "nodeMatrix" : "rankMatrix"];
    if (isOfNodes || square.size === WORLD)
        return {sender: 0, receiver: 0, size: whole.count, group: whole.group, isOfNodes,
                count: Math.ceil(whole.count / whole.group), cells: rowsOf(whole.cells, 6),
                isPartial: false};
    const group = Math.ceil(square.size / MOST_CELLS), pairs = pairsFor(square);
    /** @type {Map<number, number[]>} */
    const cells = new Map();
    for (const [sender, receiver, ...values] of rowsOf(pairs.cells, 6)) {
        const at = [sender - square.sender, receiver - square.receiver];
        if (at.some(offset => offset < 0 || offset >= square.size))
            continue;
        const [from, to] = at.map(offset => Math.floor(offset / group));
        const sums = cells.get(from * MOST_CELLS + to) || [from, to, 0, 0, 0, 0];
        values.forEach((value, i) => sums[2 + i] += value);
        cells.set(from * MOST_CELLS + to, sums);
    }
    return {...square, group, count: Math.ceil(square.size / group), cells: [...cells.values()],
            isOfNodes, isPartial: 6 * pairs.total > pairs.cells.length};
}

/** @param {Grid} grid @param {number} corner @param {number} index */
function gridName({size, group, isOfNodes}, corner, index) {
    const first = corner + index * group, more = Math.min(group, size - index * group) - 1;
    return isOfNodes ? report.names.nodes[first] + (more ? ` and ${more} more` : "")
                     : ranksText(first, first + more);
}

/** @param {Pen} pen @param {Grid} grid @param {number} side */
function paintMatrixAxes(pen, {sender, receiver, size, group, count, isOfNodes}, side) {
    const cell = side / count, noun = isOfNodes ? "node" : "rank";
    const name = (/** @type {number} */ at) =>
        isOfNodes ? shortened(pen, report.names.nodes[at], 42) : `${at}`;
    const every = roundStep((isOfNodes ? 46 : 8 * `${WORLD}`.length + 14) / cell);
    for (let i = 0; i < count; i += every) {
        const middle = (i + 0.5) * cell;
        label(pen, name(receiver + i * group), MATRIX_LEFT + middle, MATRIX_TOP + side + 13,
              "center");
        label(pen, name(sender + i * group), MATRIX_LEFT - 6, MATRIX_TOP + middle, "right");
    }
    for (const rank of isOfNodes ? [] : [culprit()]) {
        const [y, x] = [sender, receiver].map(corner => Math.floor((rank - corner) / group) * cell);
        if (rank >= sender && rank < sender + size)
            box(pen, "warning", MATRIX_LEFT - 5, MATRIX_TOP + y, 3, Math.max(cell, 3));
        if (rank >= receiver && rank < receiver + size)
            box(pen, "warning", MATRIX_LEFT + x, MATRIX_TOP + side + 2, Math.max(cell, 3), 3);
    }
    label(pen, `receiving ${noun}`, MATRIX_LEFT + side / 2, MATRIX_TOP + side + 29, "center");
    sideLabel(pen, `sending ${noun}`, MATRIX_TOP + side / 2);
    pen.strokeStyle = colour("line");
    pen.strokeRect(MATRIX_LEFT - 0.5, MATRIX_TOP - 0.5, side + 1, side + 1);
}

/**
 * Says whether its scale is logarithmic.
 * @param {Pen} pen @param {Grid} grid @param {number} side @param {number} field
 */
function paintMatrixCells(pen, {cells, count}, side, field) {
    const used = cells.filter(row => row[field - field % 2] > 0);
    const range = heatRange(used.map(row => row[field])), heat = heatScale();
    const edge = (/** @type {number} */ i) => Math.round(i * side / count);
    const gap = count <= 32 ? 1 : 0, text = field % 2 ? bytesText : countText;
    for (const row of used) {
        const [from, to] = row;
        pen.fillStyle = heat(range.share(row[field]));
        pen.fillRect(MATRIX_LEFT + edge(to), MATRIX_TOP + edge(from),
                     Math.max(edge(to + 1) - edge(to) - gap, 1),
                     Math.max(edge(from + 1) - edge(from) - gap, 1));
    }
    for (let y = 0; y < side; y++) {
        pen.fillStyle = heat(1 - y / side);
        pen.fillRect(MATRIX_LEFT + side + 14, MATRIX_TOP + y, 10, 1);
    }
    label(pen, text(range.most), MATRIX_LEFT + side + 29, MATRIX_TOP + 5, "left");
    label(pen, text(range.least), MATRIX_LEFT + side + 29, MATRIX_TOP + side - 5, "left");
    return range.logarithmic;
}

/** The sender and receiver that the keyboard or a click has chosen, or none. */
function chosenPair() {
    const pair = viewText("pair").split("-").map(Number);
    return pair.length === 2 && pair.every(at => Number.isInteger(at) && at < WORLD) ? pair
        : undefined;
}

/** @param {HTMLCanvasElement} canvas @param {() => Grid} current */
function steerMatrix(canvas, current) {
    /** @param {number} down @param {number} right */
    const move = (down, right) => () => {
        const {sender, receiver, size, group, isOfNodes} = current(), before = chosenPair();
        const last = isOfNodes ? size - 1 : WORLD - 1;
        const pair = !before ? [sender, receiver]
            : [before[0] + down * group, before[1] + right * group].map(at => clamp(at, 0, last));
        const [top, left] = [sender, receiver].map((corner, i) =>
            clamp(corner, pair[i] - size + 1, pair[i]));
        setView({pair: pair.join("-"),
                 ...(isOfNodes ? {} : viewOfSquare(squareAt(top, left, size)))});
    };
    const closer = () => setView(zoomSquare(4, chosenPair()));
    onKeys(canvas, {
        ArrowUp: move(-1, 0), ArrowDown: move(1, 0), ArrowLeft: move(0, -1), ArrowRight: move(0, 1),
        "+": closer, "=": closer, Enter: closer,
        "-": () => setView(zoomSquare(1 / 4, chosenPair())),
        "0": () => setView({square: null}), Escape: () => setView({square: null, pair: null}),
    });
}

/** @param {Charts} charts */
function matrixCard(charts) {
    const kinds = TRAFFIC.filter(({field}) =>
        rowsOf(charts.rankMatrix.cells, 6).some(row => row[field] > 0));
    if (!kinds.length)
        return card("matrix", "Communication", [],
                    caption("No point-to-point or one-sided message was recorded."));
    const kind = viewChoice("traffic", kinds.map(({name}) => name));
    const level = viewChoice("by", ["Ranks", "Nodes"]);
    const measure = viewChoice("sent", ["Bytes", "Messages"]);
    const note = caption(""), panel = element("p", {class: "chosen", "aria-live": "polite"});
    const out = button("Zoom out", () => setView(zoomSquare(1 / 4), true));
    let side = 1, grid = gridInView(false);

    /** @param {number} from @param {number} to */
    function cellLines(from, to) {
        const row = grid.cells.find(each => each[0] === from && each[1] === to);
        const {noun, field} = kinds[kind.index()];
        return [`${gridName(grid, grid.sender, from)} → ${gridName(grid, grid.receiver, to)}`,
                ...(row && row[field] ? [counted(row[field], noun), bytesText(row[field + 1])]
                    : [])];
    }

    /** @param {Pen} pen @param {number} width */
    function paint(pen, width) {
        const {name, field} = kinds[kind.index()];
        grid = gridInView(level.index() > 0);
        side = Math.min(CHART_HEIGHT - 44, width - MATRIX_LEFT - 90);
        const isLogarithmic = paintMatrixCells(pen, grid, side, field + 1 - measure.index());
        paintMatrixAxes(pen, grid, side);
        const [from, to] = (chosenPair() || [-1, -1]).map((at, i) =>
            Math.floor((at - (i ? grid.receiver : grid.sender)) / grid.group));
        const isSeen = [from, to].every(at => at >= 0 && at < grid.count), cell = side / grid.count;
        if (isSeen)
            outline(pen, MATRIX_LEFT + to * cell, MATRIX_TOP + from * cell, cell, cell);
        const [names, ...sums] = isSeen ? cellLines(from, to) : [];
        const none = grid.isPartial ? "not among the largest" : "nothing";
        panel.textContent = names ? `${names}: ${sums.join(", ") || none}` : "";
        out.hidden = grid.isOfNodes || grid.size === WORLD;
        note.textContent = `${name} ${measure.index() ? "messages" : "bytes"}` +
            (isLogarithmic ? ", on a logarithmic scale." : ".") + (grid.group === 1 ? "" :
            ` Binned: a cell sums ${grid.group} senders by ${grid.group} receivers.`) +
            (!grid.isOfNodes && grid.size > LEAST_SQUARE ? " Click or + to zoom." : "") +
            (grid.isPartial ? " Only the largest pairs are here; " +
                (report.isServed ? "zoom in for all." : "mpitally view DIR has all.") : "");
    }

    /** @param {number} x @param {number} y */
    function cellAt(x, y) {
        const at = [y - MATRIX_TOP, x - MATRIX_LEFT].map(offset => offset / side * grid.count);
        return at.every(each => each >= 0 && each < grid.count) ? at.map(Math.floor) : null;
    }

    const drawn = picture("Communication matrix", () => CHART_HEIGHT, paint, (x, y) => {
        const at = cellAt(x, y), lines = at ? cellLines(at[0], at[1]) : [];
        return lines.length > 1 ? lines.join("\n") : "";
    });
    drawn.canvas.onclick = ({offsetX, offsetY}) => {
        const pair = cellAt(offsetX, offsetY)?.map((at, i) =>
            (i ? grid.receiver : grid.sender) + at * grid.group + Math.floor((grid.group - 1) / 2));
        if (pair)
            setView({pair: pair.join("-"), ...(grid.isOfNodes ? {} : zoomSquare(4, pair))}, true);
    };
    steerMatrix(drawn.canvas, () => gridInView(level.index() > 0));
    follow(["traffic", "by", "sent", "square", "pair", "culprit"], drawn.repaint);
    const around = button("", () => {
        const pair = [chiefRank(), chiefRank()];
        setView({...zoomSquare(squareInView().size / FEW_RANKS, pair), by: null}, true);
    });
    follow(["rank", "ranks", "culprit"], () => around.textContent = `Around rank ${chiefRank()}`);
    return card("matrix", "Communication", [measure.node], drawn.node, panel,
        element("div", {class: "bar below"}, note, ...(kinds.length > 1 ? [kind.node] : []),
                ...(charts.nodeMatrix.count > 1 ? [level.node] : []),
                ...(WORLD > FEW_RANKS ? [around] : []), out));
}
