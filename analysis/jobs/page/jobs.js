/* The page of a centre's jobs. */

/** @typedef {{directory: string, lines: Lines, tables: (Table & {id: string})[]}} Listing */

/** @param {number} hours */
const coreHoursText = hours =>
    hours >= 100 || hours === 0 ? countText(hours) : hours.toPrecision(hours < 1 ? 2 : 3);

function followTheme() {
    const theme = document.documentElement.classList;
    /** @param {boolean} dark */
    function setDark(dark) {
        theme.toggle("dark", dark);
        toggle.textContent = dark ? "Light" : "Dark";
    }
    const toggle = button("", () => setDark(!theme.contains("dark")));
    setDark(matchMedia("(prefers-color-scheme: dark)").matches);
    return toggle;
}

function showListing() {
    /** @type {Listing} */
    const listing = JSON.parse(document.getElementById("data")?.textContent || "");
    const [[, headline], ...lines] = listing.lines;
    UNIT_TEXT.hours = coreHoursText;
    const search = element("input", {type: "search", placeholder: "User, program, job or finding",
                                     "aria-label": "Filter the tables"});
    const tables = listing.tables.filter(table => table.total > 0)
        .map(table => ({...table, render: tableView(table, () => search.value)}));
    search.oninput = () => tables.forEach(table => table.render());
    document.title = `${listing.directory} – mpitally jobs`;
    document.body.append(
        element("header", {},
            element("div", {}, element("span", {class: "brand"}, "mpitally jobs"),
                    element("h1", {}, listing.directory)),
            followTheme()),
        element("main", {},
            card("headline", headline, [search], ...lines.map(([label, text]) =>
                element("p", {}, element("b", {}, label), ": ", text))),
            ...tables.map(({id, title, render}) => card(id, title, [], render()))));
}

showListing();
