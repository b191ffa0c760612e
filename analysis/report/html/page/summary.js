/* The heading, the findings, the efficiencies and the notes. */

/** @param {Summary} job @param {Node} themeButton */
function heading(job, themeButton) {
    /** @param {string} before @param {string} value @param {string} after */
    const fact = (before, value, after) =>
        element("span", {}, before, element("b", {}, value), after);
    const facts = [
        element("span", {class: "brand"}, "mpitally"),
        fact("", counted(job.ranks, "rank"), ` on ${counted(job.nodes, "node")}`),
    ];
    if (job.wall !== null)
        facts.push(fact("wall time ", timeText(job.wall), job.running ? " so far" : ""));
    if (job.messages && job.bytes !== null)
        facts.push(fact("", counted(job.messages, "message"), `, ${bytesText(job.bytes)}`));
    if (job.overhead !== null && job.wall)
        facts.push(fact("estimated cost of recording ", shareText(job.overhead / job.wall), ""));
    const title = element("h1", {}, job.command || "An MPI job");
    return element("header", {},
        element("div", {}, title, element("div", {class: "facts"}, ...facts)), themeButton);
}

/** @param {Finding} finding @param {?number} wall */
function findingArticle(finding, wall) {
    const list = element("dl", {});
    /** @param {string} term @param {(Node | string)[]} content */
    const add = (term, ...content) =>
        list.append(element("dt", {}, term), element("dd", {}, ...content));
    if (finding.gain !== null && wall)
        add("Gain", "Up to ", element("b", {}, timeText(finding.gain)),
            `, ${shareText(finding.gain / wall)} of the wall time.`);
    add("Evidence", finding.evidence);
    if (finding.place)
        add("Where", finding.place);
    add("Try", finding.advice);
    return element("article", {class: "finding"}, element("h3", {}, finding.headline), list);
}

/** @param {Summary} job */
function findingsCard(job) {
    const none = element("p", {}, job.complete ? "Nothing stands out in this run."
                                               : "Nothing stands out in what was recorded.");
    const articles = job.findings.map(finding => findingArticle(finding, job.wall));
    return card("findings", "Findings", [], ...(articles.length ? articles : [none]));
}

/** @param {Summary["efficiency"]} efficiency */
function efficiencyCard(efficiency) {
    const POOR = 0.8;
    const estimate = efficiency.estimated ? " (estimate)" : "";
    /** @type {[string, ?number, number, string][]} name, value, depth and meaning */
    const rows = [
        ["Parallel efficiency", efficiency.parallel, 0, "Mean compute time / run time"],
        ["Load balance", efficiency.balance, 1, "Mean compute time / the largest"],
        ["Communication", efficiency.communication, 1, "Largest compute time / run time"],
        [`Serialisation${estimate}`, efficiency.serialisation, 2,
         "Largest compute time / run time on an ideal network"],
        [`Transfer${estimate}`, efficiency.transfer, 2, "Run time on an ideal network / run time"],
    ];
    const gauges = rows.map(([name, value, depth, title]) =>
        element("div", {class: "gauge", title, style: `margin-left: ${16 * depth}px`},
            element("span", {}, name),
            value === null ? element("span", {class: "faint"}, "not measured")
                           : element("b", {}, shareText(value)),
            meter(value || 0, value !== null && value < POOR)));
    return card("efficiency", "Efficiency", [], ...gauges,
        caption("Each is the product of the two indented below it. Under 80% is worth a look."));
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

/** @param {Summary} job */
function footer(job) {
    const launched = job.launched ? new Date(job.launched / 1e6).toISOString() : "";
    const parts = [launched && `Started ${launched.slice(0, 10)} ${launched.slice(11, 19)} UTC`,
                   job.library, `recorded by mpitally ${job.version}`];
    return element("footer", {class: "caption"}, parts.filter(Boolean).join(" · "));
}
