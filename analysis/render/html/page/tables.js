/* The run's tables, one at a time. */

/** @param {Table[]} all */
const endingCards = all => all.filter(table => table.ofEnding && table.rows.length).map(table =>
    card("endings", table.title, [], tableView(table, () => "")()));

/**
 * The chief tables have a tab, and the rest are in a menu.
 * @param {Table[]} all
 */
function tablesCard(all) {
    const tables = all.filter(table =>
        !table.ofEnding && (table.rows.length || table.remarks.length));
    const tabbed = tables.filter(table => table.tab).sort((a, b) => a.tab - b.tab);
    const others = tables.filter(table => !table.tab);
    const filter =
        element("input", {type: "search", placeholder: "Filter", "aria-label": "Filter"});
    const views = new Map(tables.map(table => [table, tableView(table, () => filter.value)]));
    const shown = element("div", {});
    const menu = element("select", {"aria-label": "More tables"}, element("option", {}, "More…"),
                         ...others.map(table => element("option", {}, table.title)));
    const tabs = choice(tabbed.map(table => table.title), () => {
        menu.selectedIndex = 0;
        show();
    });
    function show() {
        const render = views.get(others[menu.selectedIndex - 1] || tabbed[tabs.index]);
        shown.replaceChildren(...(render ? [render()] : []));
    }
    menu.onchange = () => {
        tabs.choose(menu.selectedIndex ? -1 : 0);
        show();
    };
    filter.oninput = show;
    show();
    return card("tables", "Tables", [tabs.node, menu, filter], shown);
}
