/* The flame graph: of the job, of a rank, or of the difference between two. */

const FLAME_ROW = 18, LEAST_FLAME_ROWS = 4, MOST_FLAME_ROWS = 40;

/**
 * @typedef {object} FlameNode
 * @property {string} name
 * @property {string} ink
 * @property {?Chain} chain  its own, or for a call or a state that of its caller
 * @property {boolean} isRoutine
 * @property {?FlameNode} parent
 * @property {Map<unknown, FlameNode>} children
 * @property {number[]} self   time on each of the two sides
 * @property {number[]} total
 * @property {number} weight   what its width stands for: all that either side has
 * @typedef {{node: FlameNode, x: number, width: number, depth: number}} FlameBox
 */

/** By rank, with -1 for the job. */
const flames = new Map(report.flames.map(flame => [flame.rank, flame]));
const requestFlame = requester();

/** @param {?FlameNode} parent @param {string} name @param {string} ink @param {?Chain} chain */
function flameNode(parent, name, ink, chain, isRoutine = false) {
    const key = isRoutine ? chain : name;
    /** @type {FlameNode} */
    const node = (parent && parent.children.get(key)) ||
        {name, ink, chain, isRoutine, parent, children: new Map(), self: [0, 0], total: [0, 0],
         weight: 0};
    if (parent)
        parent.children.set(key, node);
    return node;
}

/** @param {FlameNode} root @param {number[]} row */
function flameLeaf(root, [frame, state, call, isRest]) {
    const chain = stackFrames.get(frame)?.chain || null, doing = report.names.states[state];
    let node = root;
    for (const each of shownChainsTo(chain))
        node = flameNode(node, each.routine.name, routineInk(each.routine), each, true);
    if (doing === "mpi")
        return flameNode(node, call < 0 ? "MPI" : report.names.functions[call], "mpi", chain);
    if (isRest || !chain)
        node = flameNode(node, isRest ? "[smaller functions]" : "[no stack]", "line", chain);
    return doing === "user" ? node
        : flameNode(node, `[${DOING[doing][1]}]`, DOING[doing][0], chain);
}

/**
 * @param {{flame: FlameData, scale: number}[]} sides @param {(state: string) => boolean} takes
 */
function flameTree(sides, takes) {
    const root = flameNode(null, "all", "line", null);
    /** @type {Set<FlameNode>} */
    const leaves = new Set();
    sides.forEach(({flame, scale}, side) => {
        for (const row of rowsOf(flame.rows || [], 5))
            if (takes(report.names.states[row[1]])) {
                const leaf = flameLeaf(root, row);
                leaf.self[side] += row[4] * scale;
                leaves.add(leaf);
            }
    });
    for (const leaf of leaves)
        for (let at = /** @type {?FlameNode} */ (leaf); at; at = at.parent) {
            at.total = at.total.map((ns, side) => ns + leaf.self[side]);
            at.weight += Math.max(...leaf.self);
        }
    return root;
}

/** @param {FlameNode} node */
const flameChildren = node => [...node.children.values()].sort((a, b) =>
    b.weight - a.weight || a.name.localeCompare(b.name));

/**
 * For the link: "FRAME" or "FRAME NAME".
 * @param {FlameNode} node
 */
const flameKey = ({chain, isRoutine, name, parent}) =>
    !parent ? ""
        : `${chain ? chain.frame : -1}${isRoutine && chain && chain.frame >= 0 ? "" : ` ${name}`}`;

/** @param {FlameNode} root @param {string} key */
function findFlameNode(root, key) {
    const nodes = [root], chain = stackFrames.get(parseInt(key))?.chain || null;
    const name = key.replace(/^-?\d+ ?/, "");
    for (const node of nodes) {
        if (key && (name ? node.name === name && (!chain || node.chain === chain)
                         : node.isRoutine && node.chain === chain))
            return node;
        nodes.push(...node.children.values());
    }
    return root;
}

/**
 * The node fills the width, below its nearest callers.
 * @param {FlameNode} top @param {number} width
 */
function flameBoxes(top, width) {
    /** @type {FlameBox[]} */
    const boxes = [];
    for (let node = /** @type {?FlameNode} */ (top); node; node = node.parent)
        boxes.unshift({node, x: 0, width, depth: 0});
    boxes.splice(1, boxes.length - 6);
    boxes.forEach((each, depth) => each.depth = depth);
    for (let i = boxes.length - 1; i < boxes.length; i++) {
        const {node, depth} = boxes[i];
        let {x} = boxes[i];
        for (const child of depth + 1 < MOST_FLAME_ROWS ? flameChildren(node) : []) {
            const across = child.weight / top.weight * width;
            if (across >= 1)
                boxes.push({node: child, x, width: across, depth: depth + 1});
            x += across;
        }
    }
    // Towers too thin for a name end just below the rest; zooming in shows them.
    const named = Math.max(0, ...boxes.filter(each => each.width >= 30).map(({depth}) => depth));
    return boxes.filter(({depth}) => depth <= named + 3);
}

/** @param {FlameNode} node */
function differenceInk({total: [own, other]}) {
    const change = (own - other) / Math.max(own, other, 1), size = Math.abs(change);
    return size < 0.05 ? "line" : `${change > 0 ? "more" : "less"}${size < 0.3 ? 0 : 1}`;
}

/** @param {FlameNode} node @param {FlameNode} root @param {string[]} sides  their names */
function flameText(node, root, sides) {
    const [own, other] = node.total, routine = node.isRoutine && node.chain && node.chain.routine;
    const times = sides.length > 1
        ? `${sides[0]} ${timeText(own)}, ${sides[1]} ${timeText(other)}: ` +
          `${timeText(Math.abs(own - other))} ${own < other ? "less" : "more"}`
        : `${timeText(own)}, ${shareText(own / root.total[0])} of ${sides[0]}` +
          (node.children.size && node.parent ? `; ${timeText(node.self[0])} in itself` : "");
    return [node.name, times, routine ? routine.file || routine.module : ""].filter(Boolean);
}

/**
 * What the view asks for. A side has no flame if the page lacks that rank's.
 * @param {string} mode
 */
function flameSides(mode) {
    const other = hasRank(viewNumber("versus", -1)) ? viewNumber("versus", -1) : -1;
    const ranks = mode === "Job" ? [-1] : mode === "Rank" ? [chiefRank()] : [chiefRank(), other];
    return ranks.map((rank, side) => {
        if (!flames.has(rank))
            requestFlame(`${rank}`, async () => {
                const flame = await ask("flame", {rank});
                if (flame)
                    flames.set(rank, flame);
            });
        return {rank, flame: flames.get(rank), scale: rank < 0 && side ? 1 / allRanks.length : 1,
                name: rank >= 0 ? `rank ${rank}` : side ? "the mean rank" : "the job"};
    });
}

/** @param {ReturnType<typeof flameSides>} sides */
function flameRemarks(sides) {
    const lacking = sides.find(({flame}) => !flame || !flame.rows);
    if (lacking)
        return lacking.flame ? `The trace of ${lacking.name} cannot be read.`
            : report.isServed ? serverTrouble
            : `This page has no stacks of ${lacking.name}: use mpitally view DIR, or make the ` +
              `report with --ranks ${sides.filter(({rank}) => rank >= 0).map(({rank}) => rank)}.`;
    return (sides.length > 1
        ? `${sides[0].name.replace("r", "R")} against ${sides[1].name}. ` +
          "A width is all that either has."
        : `The time of ${sides[0].name}, summed over threads.`) +
            " Callers are above what they call." +
        (sides.every(({flame}) => flame?.hasMpi) ? "" : " A rank's time in MPI needs its trace.");
}

/** @param {FlameNode} node @param {number} rank */
function flameActions(node, rank) {
    const {chain, name, isRoutine, ink} = node;
    const listing = isRoutine && report.listings.find(each =>
        routines.get(each.routine) === chain?.routine);
    const under = chain && chain.frame >= 0 ? chain.frame : undefined;
    const marked = isRoutine || (ink === "mpi" && name !== "MPI") ? name : chain?.routine.name;
    return [
        report.timeline && marked && under !== undefined && action("Show on the timeline", () =>
            goToTimeline({rank, function: marked, under})),
        listing && action("Source lines", () => showSource(listing)),
    ].flatMap(each => each ? [" ", each] : []);
}

/** @param {HTMLCanvasElement} canvas @param {() => {boxes: FlameBox[], chosen: FlameNode}} now */
function steerFlame(canvas, now) {
    /** @param {(box: FlameBox, boxes: FlameBox[]) => FlameBox | undefined} pick */
    const move = pick => () => {
        const {boxes, chosen} = now();
        const next = pick(boxes.find(each => each.node === chosen) || boxes[0], boxes);
        if (next)
            setView({frame: flameKey(next.node)});
    };
    /** @param {number} direction */
    const sideways = direction => move((from, boxes) => {
        const level = boxes.filter(each => each.depth === from.depth);
        return level[level.indexOf(from) + direction];
    });
    onKeys(canvas, {
        ArrowDown: move((from, boxes) => boxes.find(each => each.depth === from.depth + 1 &&
                                                            each.x >= from.x &&
                                                            each.x < from.x + from.width)),
        ArrowUp: move((from, boxes) =>
            boxes.find(each => each.node === from.node.parent) || boxes[0]),
        ArrowLeft: sideways(-1), ArrowRight: sideways(1),
        Enter: () => setView({zoom: viewText("frame")}, true),
        Escape: () => setView({zoom: null, frame: null}),
    });
}

function flameCard() {
    const mode = viewChoice("flame", allRanks.length > 1 ? ["Job", "Rank", "Difference"] : ["Job"]);
    const rank = rankInput("Rank", found => setView(found < 0 ? {rank: null} : viewOfRank(found)));
    const versus = rankInput("Mean rank", found => setView({versus: found < 0 ? null : found}));
    const against = element("label", {}, "against ", versus);
    const mpi = viewCheckbox("mpi", "MPI"), idle = viewCheckbox("idle", "Idle threads", false);
    const hasIdle = rowsOf(flames.get(-1)?.rows || [], 5).some(row =>
        report.names.states[row[1]] === "idle");
    const key = element("div", {}), remarks = caption("");
    const panel = element("p", {class: "chosen", "aria-live": "polite"});
    let sides = flameSides("Job"), root = flameTree([], () => true), chosen = root;
    /** @type {FlameBox[]} */
    let boxes = [];
    const names = () => sides.map(({name}) => name);

    /** @param {number} width */
    function layOut(width) {
        chosen = findFlameNode(root, viewText("frame"));
        boxes = root.weight ? flameBoxes(findFlameNode(root, viewText("zoom")), width) : [];
        return FLAME_ROW * boxes.reduce((most, {depth}) => Math.max(most, depth + 1),
                                        LEAST_FLAME_ROWS);
    }

    /** @param {Pen} pen */
    function paint(pen) {
        const wanted = viewText("find").trim().toLowerCase();
        for (const {node, x, width, depth} of boxes) {
            pen.globalAlpha = node.name.toLowerCase().includes(wanted) ? 1 : DIMMED;
            const text = node.parent ? node.name : flameText(node, root, names()).join(": ");
            namedBox(pen, sides.length > 1 ? differenceInk(node) : node.ink, text, x,
                     depth * FLAME_ROW, width, FLAME_ROW - 1);
        }
        pen.globalAlpha = 1;
        for (const {x, width, depth} of boxes.filter(({node}) => node === chosen && node.parent))
            outline(pen, x + 1, depth * FLAME_ROW, width - 2, FLAME_ROW - 1);
        const inks = new Set(boxes.map(({node}) => node.ink.replace(/^own./, "own1")));
        key.replaceChildren(legend(sides.length > 1
            ? [["more1", `more in ${sides[0].name}`], ["line", "within 5%"], ["less1", "less"]]
            : [...ORIGINS, ...Object.values(DOING)].filter(([ink]) => inks.has(ink))));
        const [name, ...rest] = flameText(chosen, root, names());
        refill(panel, ...(chosen.parent ? [element("b", {}, name), `: ${rest.join("; ")}.`,
                                         ...flameActions(chosen, sides[0].rank)] : []));
    }

    /** @param {number} x @param {number} y */
    const nodeAt = (x, y) => boxes.find(each => each.depth === Math.floor(y / FLAME_ROW) &&
                                                x >= each.x && x < each.x + each.width)?.node;
    const drawn = picture("Flame graph", layOut, paint, (x, y) => {
        const node = nodeAt(x, y);
        return node ? flameText(node, root, names()).join("\n") : "";
    });
    drawn.canvas.onclick = ({offsetX, offsetY}) => {
        const node = nodeAt(offsetX, offsetY);
        if (node)
            setView({zoom: flameKey(node), frame: flameKey(node)}, true);
    };
    steerFlame(drawn.canvas, () => ({boxes, chosen}));
    follow(["flame", "rank", "ranks", "culprit", "versus", "mpi", "idle"], () => {
        sides = flameSides(mode.name());
        const known = sides.flatMap(({flame, scale}) => flame ? [{flame, scale}] : []);
        const hasMpi = mpi.isOn() && known.every(({flame}) => flame.hasMpi);
        root = flameTree(known.length === sides.length ? known : [],
                         state => state === "mpi" ? hasMpi : state !== "idle" || idle.isOn());
        [rank.hidden, against.hidden] = [mode.index() < 1, mode.index() < 2];
        [rank.value, versus.value] = [`${chiefRank()}`, viewText("versus")];
        remarks.textContent = flameRemarks(sides);
        drawn.repaint();
    });
    follow(["zoom", "frame", "find"], drawn.repaint);
    return card("flame", "Flame graph", [mode.node, rank, against, mpi.node,
                ...(hasIdle ? [idle.node] : []), viewSearch("find", "Find a function")],
                drawn.node, key, panel, remarks,
                hint("Click to zoom, and the top to return; or arrows to select, Enter and Esc."));
}
