/* Who sent how much to whom. */

/** A colour for each share from 0 to 1, of steadily changing lightness. */
function heatScale() {
    const stops = ["low", "middle", "high"].map(rgb);
    return (/** @type {number} */ share) => {
        const step = share < 0.5 ? 0 : 1, along = 2 * share - step;
        return `rgb(${stops[step].map((from, i) => from + along * (stops[step + 1][i] - from))})`;
    };
}

/** @param {Matrix} matrix @param {number} index */
function matrixName(matrix, index) {
    if (!matrix.names.length)
        return ranksText(index, matrix.group);
    const more = Math.min(matrix.group, matrix.count - index * matrix.group) - 1;
    return matrix.names[index] + (more ? ` and ${more} more` : "");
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

/** @param {Charts} charts */
function matrixCard(charts) {
    const kinds = TRAFFIC.filter(({field}) =>
        rowsOf(charts.rankMatrix.cells, 6).some(row => row[field] > 0));
    if (!kinds.length)
        return card("matrix", "Communication", [],
                    caption("No point-to-point or one-sided message was recorded."));
    const LEFT = 58, TOP = 8;
    const views = [charts.rankMatrix, charts.nodeMatrix].map(matrix =>
        ({matrix, cells: rowsOf(matrix.cells, 6), groups: Math.ceil(matrix.count / matrix.group)}));
    const kind = choice(kinds.map(({name}) => name), () => canvas.repaint());
    const note = caption("");
    const level = choice(["Ranks", "Nodes"], () => canvas.repaint());
    const measure = choice(["Bytes", "Messages"], () => canvas.repaint());
    let side = 1;

    /** @param {Pen} pen */
    function paintAxes(pen) {
        const {matrix, groups} = views[level.index];
        const cell = side / groups, every = roundStep((level.index ? 46 : 30) / cell);
        for (let i = 0; i < groups; i += every) {
            const name = level.index ? shortened(pen, matrix.names[i], 42) : `${i * matrix.group}`;
            label(pen, name, LEFT + (i + 0.5) * cell, TOP + side + 11, "center");
            label(pen, name, LEFT - 4, TOP + (i + 0.5) * cell, "right");
        }
        const noun = level.index ? "node" : "rank";
        label(pen, `receiving ${noun}`, LEFT + side / 2, TOP + side + 29, "center");
        sideLabel(pen, `sending ${noun}`, TOP + side / 2);
        pen.strokeStyle = colour("line");
        pen.strokeRect(LEFT - 0.5, TOP - 0.5, side + 1, side + 1);
    }

    /** @param {Pen} pen @param {number} width */
    function paint(pen, width) {
        const {matrix, cells, groups} = views[level.index];
        const {name, field: count} = kinds[kind.index], used = cells.filter(row => row[count] > 0);
        const field = measure.index ? count : count + 1;
        const text = measure.index ? countText : bytesText;
        const range = heatRange(used.map(row => row[field])), heat = heatScale();
        side = Math.min(CHART_HEIGHT - 44, width - LEFT - 90);
        const edge = (/** @type {number} */ i) => Math.round(i * side / groups);
        const gap = groups <= 32 ? 1 : 0;
        for (const row of used) {
            const [from, to] = row;
            pen.fillStyle = heat(range.share(row[field]));
            pen.fillRect(LEFT + edge(to), TOP + edge(from), edge(to + 1) - edge(to) - gap,
                         edge(from + 1) - edge(from) - gap);
        }
        for (let y = 0; y < side; y++) {
            pen.fillStyle = heat(1 - y / side);
            pen.fillRect(LEFT + side + 14, TOP + y, 10, 1);
        }
        label(pen, text(range.most), LEFT + side + 29, TOP + 5, "left");
        label(pen, text(range.least), LEFT + side + 29, TOP + side - 5, "left");
        paintAxes(pen);
        note.textContent = `${name} ${measure.index ? "messages" : "bytes"}` +
            (range.logarithmic ? ", on a logarithmic scale." : ".") + (matrix.group === 1 ? "" :
            ` Binned: a cell sums ${matrix.group} senders by ${matrix.group} receivers.`);
    }

    /** @param {number} x @param {number} y */
    function explain(x, y) {
        const {matrix, cells, groups} = views[level.index];
        const [from, to] = [y - TOP, x - LEFT].map(offset => Math.floor(offset / side * groups));
        const row = cells.find(each => each[0] === from && each[1] === to);
        const {noun, field} = kinds[kind.index];
        return !row || !row[field] ? "" :
            `${matrixName(matrix, from)} → ${matrixName(matrix, to)}\n` +
            `${counted(row[field], noun)}\n${bytesText(row[field + 1])}`;
    }

    const canvas = picture("Communication matrix", () => CHART_HEIGHT, paint, explain);
    const levels = charts.nodeMatrix.count > 1 ? [level.node] : [];
    return card("matrix", "Communication", [measure.node], canvas.node,
                element("div", {class: "bar below"}, note,
                        ...(kinds.length > 1 ? [kind.node] : []), ...levels));
}
