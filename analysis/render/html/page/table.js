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

/** @param {Table} table @param {() => string} filter */
function tableView(table, filter) {
    const columns = table.columns.map((column, index) => ({...column, index}))
        .filter(({index, unit}) => table.rows.some(row =>
            row[index] !== null && cellText(row[index], unit) !== ""));
    const node = element("div", {});
    let key = table.columns.findIndex(column => column.orders), direction = -1, limit = 15;

    /** @param {Column & {index: number}} column */
    function head({heading, unit, meaning, index}) {
        const made = element("th", {class: styleOf(unit), title: meaning}, button(heading, () => {
            const rises = ["text", "name", "id", "rank"].includes(unit);
            direction = index === key ? -direction : rises ? 1 : -1;
            key = index;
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

    function render() {
        const wanted = filter().trim().toLowerCase();
        const matching = table.rows.filter(row => !wanted || matches(row, wanted));
        const rows = key < 0 ? matching : sortedRows(matching, key, direction);
        const body = rows.slice(0, limit).map(row =>
            element("tr", {}, ...columns.map(({unit, index}) => tableCell(row[index], unit))));
        node.replaceChildren(caption(aboutTable(table)), element("div", {class: "scroll"},
            element("table", {}, element("thead", {}, element("tr", {}, ...columns.map(head))),
                    element("tbody", {}, ...body))));
        if (rows.length > limit)
            node.append(button(`Show more of ${countText(rows.length)}`, () => {
                limit += 200;
                render();
            }));
        node.append(...lineCaptions(table.remarks));
        return node;
    }
    return render;
}
