/* Puts the page together. */

function repaintAll() {
    colours.clear();
    painters.forEach(painter => painter());
}

/** Paper is light, whatever the screen is. */
function themeButton() {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    const isDark = () => viewText("theme") ? viewText("theme") === "dark" : prefersDark.matches;
    const made = button("", () => setView({theme: isDark() ? "light" : "dark"}));
    function show(dark = isDark()) {
        document.documentElement.classList.toggle("dark", dark);
        made.textContent = dark ? "Light" : "Dark";
        repaintAll();
    }
    follow(["theme"], show);
    prefersDark.onchange = () => show();
    addEventListener("beforeprint", () => show(false));
    addEventListener("afterprint", () => show());
    return made;
}

function cards() {
    const {summary, charts, timeline, tables} = report, gaps = notesCards(summary, true);
    const top = [...topCards(summary), ...endingCards(tables)];
    const listings = report.listings.filter(({lines}) => lines.length);
    const small = [rankCard(charts.ranks), ...(timeline && loopSteps.length ? [stepCard()] : []),
                   matrixCard(charts), sizeCard(charts.sizes)];
    return [
        ...(summary.opensWithEnding ? [...top, ...gaps] : [...gaps, ...top]),
        timeline ? timelineCard(timeline)
                 : card("timeline", "Timeline", [], caption("Only totals were recorded.")),
        ...(report.flames[0]?.rows?.length ? [flameCard()] : []),
        ...(listings.length ? [sourceCard(listings)] : []),
        element("div", {class: small.length > 3 ? "row four" : "row"}, ...small),
        tablesCard(tables), ...notesCards(summary, false),
    ];
}

/** @param {HTMLElement} content */
function contents(content) {
    const parts = [["timeline", "Timeline"], ["flame", "Flame graph"], ["source", "Source lines"],
                   ["ranks", "Charts"], ["tables", "Tables"]];
    return element("nav", {"aria-label": "Parts of the report"}, ...parts.flatMap(([id, text]) =>
        content.querySelector(`#${id}`) ? action(text, () => reveal(id)) : []));
}

function main() {
    document.title = `${commandText()} – mpitally`;
    const content = element("main", {}, ...cards());
    document.body.append(heading(themeButton()), contents(content), content, footer(), tip);
    runFollowers();
    if (["from", "rank", "ranks", "mark", "site"].some(viewText) && !viewText("flame"))
        reveal("timeline");
    const widthNow = () => `${document.body.clientWidth} ${innerWidth}`;
    let width = widthNow();
    new ResizeObserver(() => {
        if (width !== widthNow())
            requestAnimationFrame(repaintAll);
        width = widthNow();
    }).observe(document.body);
}

main();
