/* The heading, the findings, the efficiencies and the notes. */

const commandText = () => String(figures.get("command") || "An MPI job");

/** @param {Node} themeButton */
function heading(themeButton) {
    /** @param {string} before @param {string} value @param {string} after */
    const fact = (before, value, after) =>
        element("span", {}, before, element("b", {}, value), after);
    const facts = [
        element("span", {class: "brand"}, "mpitally"),
        fact("", counted(figure("ranks"), "rank"), ` on ${counted(figure("nodes"), "node")}`),
    ];
    if (figures.get("wall_seconds") !== null)
        facts.push(fact("wall time ", timeText(figure("wall_seconds")),
                        figure("running") ? " so far" : ""));
    if (report.summary.window)
        facts.push(fact("only ", report.summary.window, ""));
    if (figure("messages"))
        facts.push(fact("", counted(figure("messages"), "message"),
                        `, ${bytesText(figure("message_bytes"))}`));
    if (figures.get("overhead_share") !== null)
        facts.push(fact("estimated cost of recording ", shareText(figure("overhead_share")), ""));
    const title = element("h1", {}, commandText());
    return element("header", {},
        element("div", {}, title, element("div", {class: "facts"}, ...facts)), themeButton);
}

/** @param {Target} target */
function findingActions(target) {
    const {rank = -1, routine, function: call, from, isLast} = target;
    const listing = report.listings.find(each => routines.get(each.routine)?.name === routine);
    const compare = () => {
        setView({...viewOfRank(rank), flame: "difference", versus: null, zoom: null,
                 ...(target.isAtFault ? {culprit: rank} : {})}, true);
        reveal("flame");
    };
    return [
        report.timeline && (rank >= 0 || routine || call || from !== null || isLast) &&
            action("Show on the timeline", () => goToTimeline(target)),
        report.flames.length && hasRank(rank) && allRanks.length > 1 &&
            action(`Compare rank ${rank} with the rest`, compare),
        listing && action("Source lines", () => showSource(listing)),
    ].flatMap(each => each || []);
}

/** @param {Finding} finding */
function findingArticle({headline, gain, evidence, place, advice, target}) {
    return element("article", {class: "finding"}, element("h3", {}, headline),
        termList([["Gain", gain], ["Evidence", evidence], ["Where", place], ["Try", advice]]),
        element("p", {class: "actions"}, ...findingActions(target)));
}

/** @param {Summary} job */
function findingsCard(job) {
    const articles = job.findings.map(findingArticle);
    return card("findings", "Findings", [],
                ...(articles.length ? articles : [element("p", {}, job.noFindings)]),
                ...(job.outline ? [element("p", {class: "outline"}, job.outline)] : []));
}

/** @param {Summary} job */
function topCards(job) {
    const columns = [[findingsCard(job)], [efficiencyCard(job), ...lossCards(job.losses)]];
    const headlines = card("headlines", "In short", [], termList(job.headlines));
    // Few findings leave room below them.
    const hasRoom = job.findings.length < 3;
    columns[0].push(...(hasRoom ? [headlines] : []));
    return [element("div", {class: "row top"},
                    ...columns.map(column => element("div", {class: "column"}, ...column))),
            ...(hasRoom ? [] : [headlines])];
}

/**
 * No card if nothing was lost.
 * @param {Summary["losses"]} losses
 */
function lossCards({core, lost, causes}) {
    const rows = causes.filter(([, ns]) => ns >= core / 200).map(([words, ns]) =>
        element("div", {class: "gauge", title: `${timeText(ns)} of core time`},
                element("span", {}, words), element("b", {}, shareText(ns / core)),
                meter(ns / core, true)));
    return !rows.length ? [] : [card("losses", "Lost time", [], ...rows,
        caption(`${shareText(lost / core)} of ${timeText(core)} of core time was not useful.`))];
}

/** @param {Gauge} figure */
function gauge({label, meaning, depth, value, estimate, poor}) {
    return element("div", {class: "gauge", title: meaning, style: `margin-left: ${16 * depth}px`},
        element("span", {}, estimate ? `${label} (estimate)` : label),
        value === null ? element("span", {class: "faint"}, "not measured")
                       : element("b", {}, shareText(value)),
        meter(value || 0, poor));
}

/** @param {Summary} job */
function efficiencyCard(job) {
    const [hybrid, ...threads] = job.threadGauges;
    const mpi = [...job.gauges].sort((a, b) => a.depth - b.depth);
    const gauges = !hybrid ? mpi : [hybrid, ...mpi.map(each =>
        ({...each, depth: each.depth + 1, label: each.depth ? each.label : "MPI"})), ...threads];
    return card("efficiency", "Efficiency", [], ...gauges.map(gauge),
        caption("Each is the product of the two indented below it. Orange ones are worth a look."));
}

/**
 * No card if there is no such note.
 * @param {Summary} job @param {boolean} gaps
 */
function notesCards(job, gaps) {
    const items = job.notes.filter(note => note.gap === gaps).map(note =>
        element("li", {}, note.text));
    const [id, title] = gaps ? ["gaps", "These figures are partial"] : ["notes", "Notes"];
    return items.length ? [card(id, title, [], element("ul", {}, ...items))] : [];
}

function footer() {
    const epoch = figure("launch_epoch_seconds");
    const launched = epoch ? new Date(epoch / 1e6).toISOString() : "";
    const parts = [launched && `Started ${launched.slice(0, 10)} ${launched.slice(11, 19)} UTC`,
                   figures.get("mpi_library"),
                   `recorded by mpitally ${figures.get("tool_version")}`];
    return element("footer", {class: "caption"}, parts.filter(Boolean).join(" · "));
}
