/* A table that can be sorted and filtered, a page of rows at a time. */

/** @param {Cell} cell @returns {Value} */
const cellValue = cell => cell !== null && typeof cell === "object" ? cell.value : cell;

/** @param {Cell} cell @param {string} unit @returns {string} */
function cellText(cell, unit) {
    if (cell === null || typeof cell === "string")
        return cell === null ? "–" : cell;
    if (typeof cell === "number")
        return (UNIT_TEXT[unit] || countText)(cell);
    const isRank = cell.detail !== null && typeof cell.detail === "object";
    const detail = cell.detail ? ` (${isRank ? "rank " : ""}${cellText(cell.detail, "")})` : "";
    return (cell.estimate ? "~" : "") + cellText(cell.value, cell.unit) + detail;
}

/** @param {string} unit */
const styleOf = unit => unit === "name" ? "code" : unit === "text" ? "text" : "";

/** @param {Cell} cell @param {string} unit */
function tableCell(cell, unit) {
    if (cell === null)
        return element("td", {class: `${styleOf(unit)} faint`, title: "not measured"}, "–");
    return element("td", {class: styleOf(unit)}, cellText(cell, unit),
                   ...(unit === "share" ? [meter(Number(cellValue(cell)))] : []));
}

/**
 * What was not measured goes last either way.
 * @param {Table["rows"]} rows @param {number} key @param {number} direction
 */
function sortedRows(rows, key, direction) {
    const collator = new Intl.Collator("en", {numeric: true});
    return [...rows].sort((first, second) => {
        const a = cellValue(first[key]), b = cellValue(second[key]);
        if (a === null || b === null)
            return Number(a === null) - Number(b === null);
        return direction * (typeof a === "number" && typeof b === "number"
            ? a - b : collator.compare(String(a), String(b)));
    });
}

/** @param {Table} table */
function aboutTable({about, name, rows, total, columns}) {
    if (total === rows.length)
        return about;
    const which = columns.some(column => column.orders) ? "largest" : "first";
    return `${about} These are the ${which} ${countText(rows.length)} of ${countText(total)} rows` +
           (name ? `; the table ${name} of mpitally query has all.` : ".");
}

/**
 * @typedef {object} TableHooks
 * @property {(row: Cell[]) => Node | string} [last]  a cell to end each row with
 * @property {{get: () => string, set: (order: string) => void}} [order]  where the order is kept: a
 *     column's name, after "-" if it falls
 */

/** @param {Table} table @param {() => string} filter @param {TableHooks} hooks */
function tableView(table, filter, hooks = {}) {
    const columns = table.columns.map((column, index) => ({...column, index}))
        .filter(({index, unit, isHidden}) => !isHidden && table.rows.some(row =>
            row[index] !== null && cellText(row[index], unit) !== ""));
    const node = element("div", {});
    let key = -1, direction = -1, limit = 15, ownOrder = "";
    const {last, order = {get: () => ownOrder, set: text => void (ownOrder = text)}} = hooks;

    function readOrder() {
        const named = table.columns.findIndex(({name}) => name === order.get().replace(/^-/, ""));
        key = named < 0 ? table.columns.findIndex(column => column.orders) : named;
        direction = named < 0 || order.get().startsWith("-") ? -1 : 1;
    }

    /** @param {Column & {index: number}} column */
    function head({name, heading, unit, meaning, index}) {
        const made = element("th", {class: styleOf(unit), title: meaning}, button(heading, () => {
            const rises = ["text", "name", "id", "rank"].includes(unit);
            order.set(((index === key ? direction < 0 : rises) ? "" : "-") + name);
            render();
        }));
        if (index === key)
            made.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
        return made;
    }

    /** @param {Cell[]} row @param {string} wanted */
    const matches = (row, wanted) => columns.some(({unit, index}) => {
        const value = row[index];
        return typeof value === "string" ? value.toLowerCase().includes(wanted)
            : (unit === "id" || unit === "rank") && String(value) === wanted;
    });

    /** @param {Cell[]} row */
    const line = row => element("tr", {},
        ...columns.map(({unit, index}) => tableCell(row[index], unit)),
        ...(last ? [element("td", {class: "go"}, last(row))] : []));

    function render() {
        readOrder();
        const wanted = filter().trim().toLowerCase();
        const matching = table.rows.filter(row => !wanted || matches(row, wanted));
        const rows = key < 0 ? matching : sortedRows(matching, key, direction);
        const more = button(`Show more of ${countText(rows.length)}`, () => {
            limit += 200;
            render();
        });
        refill(node, caption(aboutTable(table)), element("div", {class: "scroll", tabindex: "0"},
            element("table", {}, element("thead", {}, element("tr", {}, ...columns.map(head))),
                    element("tbody", {}, ...rows.slice(0, limit).map(line)))),
            ...(rows.length > limit ? [more] : []), ...lineCaptions(table.remarks));
        return node;
    }
    return render;
}
