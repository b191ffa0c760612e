/* The run's tables, one at a time. */

/**
 * Each row that tells where it is gets a way there.
 * @param {Table} table @returns {TableHooks}
 */
function rowLinks(table) {
    const hasTargets = report.timeline &&
        table.rows.slice(0, 20).some(row => targetOfRow(table, row));
    return !hasTargets ? {} : {last: row => {
        const target = targetOfRow(table, row);
        return target ? action("Timeline", () => goToTimeline(target)) : "";
    }};
}

/** @param {Table[]} all */
const endingCards = all => all.filter(table => table.ofEnding && table.rows.length).map(table =>
    card("endings", table.title, [], tableView(table, () => "", rowLinks(table))()));

/**
 * The chief tables have a tab, and the rest are in a menu.
 * @param {Table[]} all
 */
function tablesCard(all) {
    const tables = all.filter(table =>
        !table.ofEnding && (table.rows.length || table.remarks.length));
    const tabbed = tables.filter(table => table.tab).sort((a, b) => a.tab - b.tab);
    const others = tables.filter(table => !table.tab);
    const order =
        {get: () => viewText("sort"), set: (/** @type {string} */ sort) => setView({sort})};
    const views = new Map(tables.map(table =>
        [table, tableView(table, () => viewText("filter"), {...rowLinks(table), order})]));
    const shown = element("div", {});
    const menu = element("select", {"aria-label": "More tables"}, element("option", {}, "More…"),
                         ...others.map(table => element("option", {}, table.title)));
    /** @param {Table | undefined} table */
    const open = table => setView({table: table ? keyOf(table.title) : null, sort: null});
    const tabs = choice(tabbed.map(table => table.title), () => open(tabbed[tabs.index]));
    menu.onchange = () => open(others[menu.selectedIndex - 1]);
    follow(["table", "sort", "filter"], () => {
        const table = tables.find(({title}) => keyOf(title) === viewText("table")) || tabbed[0];
        const node = views.get(table)?.();
        tabs.choose(tabbed.indexOf(table));
        menu.selectedIndex = others.indexOf(table) + 1;
        if (node !== shown.firstChild)
            shown.replaceChildren(node || "");
    });
    return card("tables", "Tables", [tabs.node, menu, viewSearch("filter", "Filter")], shown);
}
