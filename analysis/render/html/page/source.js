/* The lines of one function, with their time. */

/** @param {SourceListing} listing */
function listingName({routine}) {
    const {name, file} = /** @type {Routine} */ (routines.get(routine));
    return `${name} (${file})`;
}

/** @param {SourceListing} listing */
function showSource(listing) {
    setView({source: listingName(listing)}, true);
    reveal("source");
}

/** @param {SourceListing} listing */
function listingTable({lines, total}) {
    /** @param {number} ns */
    const time = ns => element("td", {}, ns ? timeText(ns) : "");
    const rows = lines.map(([number, self, all, text], i) =>
        element("tr", {class: i && number > lines[i - 1][0] + 1 ? "apart" : ""},
            time(self), time(all - self), element("td", {}, ...(all ? [meter(all / total)] : [])),
            element("td", {class: "faint"}, `${number}`),
                element("td", {class: "line"}, text || "")));
    const heads = ["In the line", "In its calls", "Share", "Line"].map(text =>
        element("th", {}, text));
    return element("table", {class: "listing"}, element("thead", {}, element("tr", {}, ...heads)),
                   element("tbody", {}, ...rows));
}

/** @param {SourceListing[]} listings */
function sourceCard(listings) {
    const menu = viewMenu("source", "Function", listings.map(listingName));
    const shown = element("div", {});
    const texts = listings.flatMap(({lines}) => lines.filter(([, , , text]) => text !== null));
    const jump = action("Show on the timeline", () =>
        goToTimeline({routine: routines.get(listings[menu.index()].routine)?.name}));
    follow(["source"], () => {
        const listing = listings[menu.index()], file = routines.get(listing.routine)?.file;
        shown.replaceChildren(
            element("div", {class: "scroll", tabindex: "0"}, listingTable(listing)),
            caption(`${timeText(listing.self)} in the function itself and ` +
                    `${timeText(listing.total)} with its calls, summed over ranks and threads.` +
                    (listing.absent ? ` The text of ${file} is not shown: ${listing.absent}.`
                        : "")));
    });
    const disclosure =
        `This file holds ${counted(texts.length, "line")} of the program's source; ` +
        "mpitally report --no-source leaves them out.";
    return card("source", "Source lines", [menu.node, ...(report.timeline ? [jump] : [])], shown,
                ...(texts.length && !report.isServed ? [caption(disclosure)] : []));
}
