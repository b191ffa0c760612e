/* The job's ranks: which there are, which are at fault, and which are in view. */

const WORLD = figure("ranks");

/** By rank: node, compute, MPI, waiting and the rest. Empty if there were too many. */
const rankFigures =
    new Map(rowsOf(report.charts.ranks.each, 6).map(([rank, ...rest]) => [rank, rest]));

/** Those that the report covers. */
const allRanks = rankFigures.size ? [...rankFigures.keys()]
                                  : Array.from({length: WORLD}, (_, rank) => rank);

/** The rank at fault in the finding or row that was followed, else in the first that names one. */
function culprit() {
    const named = report.summary.findings.map(({target}) =>
        target.isAtFault ? Number(target.rank) : -1);
    return [viewNumber("culprit", -1), ...named].find(hasRank) ?? -1;
}

/** So many ranks get a lane or a bar each. A rank that is looked up comes with its neighbours. */
const MOST_SINGLE_RANKS = 128, FEW_RANKS = 16, NEIGHBOURS = 4;

/** @param {number} rank */
const hasRank = rank => allRanks[firstRow(allRanks, each => each >= rank)] === rank;

/** -1 if there is none. */
const selectedRank = () => hasRank(viewNumber("rank", -1)) ? viewNumber("rank", -1) : -1;

/** The one to show where only one can be. */
const chiefRank = () => selectedRank() >= 0 ? selectedRank()
    : ranksInView().includes(culprit()) ? culprit() : ranksInView()[0];

const culpritLegend = () => culprit() < 0 ? [] : [["warning", `culprit: rank ${culprit()}`]];

function ranksInView() {
    const [first, last] = viewText("ranks").split("-").map(Number);
    const some = allRanks.slice(firstRow(allRanks, rank => rank >= first),
                                firstRow(allRanks, rank => rank > last));
    return last >= first && some.length ? some : allRanks;
}

/**
 * The part of the view that selects a rank, and gives it a lane that can be read.
 * @param {number} rank
 */
function viewOfRank(rank) {
    const shown = ranksInView();
    const ranks = shown.length <= FEW_RANKS && shown.includes(rank) ? viewText("ranks")
        : allRanks.length <= FEW_RANKS ? null
        : `${Math.max(0, rank - NEIGHBOURS)}-${rank + NEIGHBOURS}`;
    return {rank, ranks, thread: null, moment: null};
}

/**
 * "rank 7 on node3: compute 1.20 s, ..."
 * @param {number} rank
 */
function rankText(rank) {
    const found = rankFigures.get(rank);
    const name = `rank ${rank}${rank === culprit() ? ", the culprit," : ""}`;
    return !found ? name : `${name} on ${report.names.nodes[found[0]]}: ` +
        STATES.map(([, words], i) => `${words} ${timeText(found[i + 1])}`).join(", ");
}

/**
 * Takes a rank as people type it, and says so if there is no such one.
 * @param {string} description @param {(rank: number) => void} found
 */
function rankInput(description, found) {
    const input = element("input", {type: "text", inputmode: "numeric", class: "rank",
                                    placeholder: description, "aria-label": description});
    input.oninput = () => input.setCustomValidity("");
    input.onchange = () => {
        const text = input.value.toLowerCase().replace(/rank|[\s,#]/g, "");
        const isRank = /^\d+$/.test(text) && hasRank(Number(text));
        input.setCustomValidity(!text || isRank ? "" : "This report has " +
            `${ranksText(allRanks[0], allRanks[allRanks.length - 1])}, and no "${input.value}".`);
        if (input.reportValidity())
            found(text ? Number(text) : -1);
    };
    return input;
}
