/* Puts the page together. */

function main() {
    const {summary, charts, timeline, detail, tables} = report;
    const theme = document.documentElement.classList;
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    const repaint = () => painters.forEach(painter => painter());
    /** @param {boolean} dark */
    function setTheme(dark) {
        theme.toggle("dark", dark);
        themeButton.textContent = dark ? "Light" : "Dark";
        repaint();
    }
    const themeButton = button("", () => setTheme(!theme.contains("dark")));
    document.title = `${commandText()} – mpitally`;
    const gaps = notesCards(summary, true);
    const top = [
        element("div", {class: "row top"}, findingsCard(summary), efficiencyCard(summary)),
        ...endingCards(tables),
    ];
    document.body.append(
        heading(themeButton),
        element("main", {},
            ...(summary.opensWithEnding ? [...top, ...gaps] : [...gaps, ...top]),
            timeline ? timelineCard(timeline, detail)
                     : card("timeline", "Timeline", [], caption("Only totals were recorded.")),
            element("div", {class: "row"},
                    rankCard(charts.ranks), matrixCard(charts), sizeCard(charts.sizes)),
            tablesCard(tables),
            ...notesCards(summary, false)),
        footer(), tip);
    setTheme(prefersDark.matches);
    prefersDark.onchange = () => setTheme(prefersDark.matches);
    const widthNow = () => `${document.body.clientWidth} ${innerWidth}`;
    let width = widthNow();
    new ResizeObserver(() => {
        if (width !== widthNow())
            requestAnimationFrame(repaint);
        width = widthNow();
    }).observe(document.body);
}

main();
