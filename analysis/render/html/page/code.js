/* The program's routines and stacks. */

/**
 * @typedef {{name: string, module: string, file: string, origin: number}} Routine
 * @typedef {object} Chain  a routine under its callers, whatever their lines
 * @property {?Chain} parent
 * @property {Routine} routine
 * @property {number} frame  one that has this chain
 * @property {number} depth
 * @property {Map<Routine, Chain>} children
 * @typedef {{parent: ?Frame, chain: Chain, line: number}} Frame
 */

/** @type {Map<number, Routine>} */
const routines = new Map();
/** @type {Map<number, Frame>} */
const stackFrames = new Map();
/** @type {Map<Routine, Chain>} */
const outermostChains = new Map();

/** @type {Routine} */
const MISSING_CALLERS = {name: "[callers missing]", module: "", file: "", origin: 2};

/** @param {?Chain} parent @param {Routine} routine @param {number} frame @returns {Chain} */
function chainOf(parent, routine, frame) {
    const siblings = parent ? parent.children : outermostChains;
    const chain = siblings.get(routine) ||
        {parent, routine, frame, depth: parent ? parent.depth + 1 : 0, children: new Map()};
    siblings.set(routine, chain);
    return chain;
}

/** @param {CodeData} code */
function learnCode(code) {
    for (const [number, name, module, file, origin] of code.routines)
        if (!routines.has(number))
            routines.set(number, {name, module, file, origin});
    for (const [number, above, routine, line, isCut] of rowsOf(code.frames, 5)) {
        const parent = stackFrames.get(above) || null, outer = parent && parent.chain;
        const chain = chainOf(isCut ? chainOf(outer, MISSING_CALLERS, -1) : outer,
                              /** @type {Routine} */ (routines.get(routine)), number);
        if (!stackFrames.has(number))
            stackFrames.set(number, {parent, chain, line});
    }
}
learnCode(report.code);

/**
 * Outermost first.
 * @param {?Chain} chain
 */
function chainsTo(chain) {
    const chains = [];
    for (let at = chain; at; at = at.parent)
        chains.push(at);
    return chains.reverse();
}

/**
 * The same without the start-up code above the program's own.
 * @param {?Chain} chain
 */
function shownChainsTo(chain) {
    const chains = chainsTo(chain);
    const start = chains.findIndex(({routine}) => routine.name === "__libc_start_main");
    const first = chains.findIndex(({routine}, i) =>
        i > start && (routine.origin < 2 || routine === MISSING_CALLERS));
    return chains.slice(Math.max(first, 0));
}

/**
 * The innermost of the program's own, else the outermost of a library.
 * @param {Chain} chain
 */
function ownRoutine(chain) {
    const all = shownChainsTo(chain).map(each => each.routine);
    return all.filter(({origin}) => origin === 0).pop() ||
        all.find(({origin}) => origin === 1) || chain.routine;
}

/**
 * Innermost first: "solve (app.c:12)".
 * @param {?Frame} frame
 */
function stackLines(frame) {
    const lines = [];
    for (let at = frame; at; at = at.parent) {
        const {routine: {name, file}, parent} = at.chain;
        if (name.startsWith("__libc_start_") && lines.length)
            break;
        lines.push(at.line ? `${name} (${file}:${at.line})` : name);
        if (parent && parent.routine === MISSING_CALLERS)
            lines.push(MISSING_CALLERS.name);
    }
    return lines;
}

/**
 * Neighbours in a flame mostly differ in shade.
 * @param {Routine} routine
 */
function routineInk({name, origin}) {
    const shade = [...name.slice(-24)].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % 3;
    return origin === 0 ? `own${shade}` : origin === 1 ? "library" : "system";
}

const ORIGINS = [["own1", "the program"], ["library", "general libraries"], ["system", "system"]];

/**
 * By the names of `mpitally query DIR time`: the colour, and the words.
 * @type {Record<string, string[]>}
 */
const DOING = {
    user: ["compute", "running"], kernel: ["kernel", "in the kernel"], io: ["io", "file I/O"],
    sleep: ["sleep", "asleep"], lock: ["lock", "waiting for a lock"], idle: ["idle", "idle"],
    gpu_wait: ["gpu", "waiting for a GPU"], preempted: ["preempted", "waiting for a core"],
    mpi: ["mpi", "in MPI"], paused: ["other", "paused"], tool: ["other", "mpitally"],
};
