/* The tables: one at a time, sortable, with a filter, and a page of rows at a time. */

/** @type {Record<string, (value: number) => string>} */
const CELL_TEXT =
    {time: timeText, bytes: bytesText, count: countText, share: shareText, id: String};

/** @param {string | number | null} value @param {string} kind */
function tableCell(value, kind) {
    if (value === null)
        return element("td", {class: `${kind} faint`, title: "not measured"}, "–");
    if (typeof value === "string")
        return element("td", {class: kind}, value);
    return element("td", {}, CELL_TEXT[kind](value), ...(kind === "share" ? [meter(value)] : []));
}

/**
 * What was not measured goes last either way.
 * @param {Table["rows"]} rows @param {number} key @param {number} direction
 */
function sortedRows(rows, key, direction) {
    const collator = new Intl.Collator("en", {numeric: true});
    return [...rows].sort(({[key]: a}, {[key]: b}) => {
        if (a === null || b === null)
            return Number(a === null) - Number(b === null);
        return direction * (typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b));
    });
}

/** @param {Table} table @param {HTMLInputElement} filter */
function tableView(table, filter) {
    const columns = table.columns.split("|").map((column, index) => {
        const [title, kind] = column.split(":");
        return {title, kind, index};
    }).filter(({index}) => table.rows.some(row => row[index] !== null && row[index] !== ""));
    const node = element("div", {});
    let key = table.key, direction = -1, limit = 15;

    /** @param {{title: string, kind: string, index: number}} column */
    function head({title, kind, index}) {
        const made = element("th", {class: kind}, button(title, () => {
            direction = index === key ? -direction : kind in CELL_TEXT && kind !== "id" ? -1 : 1;
            key = index;
            render();
        }));
        if (index === key)
            made.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
        return made;
    }

    function render() {
        const wanted = filter.value.trim().toLowerCase();
        const matching = table.rows.filter(row => !wanted || columns.some(({kind, index}) => {
            const value = row[index];
            return typeof value === "string" ? value.toLowerCase().includes(wanted)
                                             : kind === "id" && String(value) === wanted;
        }));
        const rows = sortedRows(matching, key, direction);
        const body = rows.slice(0, limit).map(row =>
            element("tr", {}, ...columns.map(({kind, index}) => tableCell(row[index], kind))));
        const cut = table.total === table.rows.length ? "" :
            ` These are the largest ${countText(table.rows.length)} of ${countText(table.total)} ` +
            "rows; mpitally query has all.";
        node.replaceChildren(caption(table.about + cut), element("div", {class: "scroll"},
            element("table", {}, element("thead", {}, element("tr", {}, ...columns.map(head))),
                    element("tbody", {}, ...body))));
        if (rows.length > limit)
            node.append(button(`Show more of ${countText(rows.length)}`, () => {
                limit += 200;
                render();
            }));
    }
    return {node, render};
}

/** @param {Table[]} all */
function tablesCard(all) {
    const tables = all.filter(table => table.rows.length);
    const filter =
        element("input", {type: "search", placeholder: "Filter", "aria-label": "Filter"});
    const views = tables.map(table => tableView(table, filter));
    const shown = element("div", {});
    const tabs = choice(tables.map(table => table.title), show);
    function show() {
        for (const view of views.slice(tabs.index, tabs.index + 1)) {
            view.render();
            shown.replaceChildren(view.node);
        }
    }
    filter.oninput = show;
    show();
    return card("tables", "Tables", [tabs.node, filter], shown);
}
