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
    document.title = `${summary.command} – mpitally`;
    document.body.append(
        heading(summary, themeButton),
        element("main", {},
            ...notesCards(summary, true),
            element("div", {class: "row top"},
                    findingsCard(summary), efficiencyCard(summary.efficiency)),
            timeline ? timelineCard(timeline, detail)
                     : card("timeline", "Timeline", [], caption("Only totals were recorded.")),
            element("div", {class: "row"},
                    rankCard(charts.ranks), matrixCard(charts), sizeCard(charts.sizes)),
            tablesCard(tables),
            ...notesCards(summary, false)),
        footer(summary), tip);
    setTheme(prefersDark.matches);
    prefersDark.onchange = () => setTheme(prefersDark.matches);
    let width = document.body.clientWidth;
    new ResizeObserver(() => {
        if (width !== document.body.clientWidth)
            repaint();
        width = document.body.clientWidth;
    }).observe(document.body);
}

main();
