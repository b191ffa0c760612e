/* The view, which lives in the link after "#". Controls change it, and all else follows it. */

let view = new URLSearchParams(location.hash.slice(1));

/** @type {{keys: string[], seen: ?string, act: () => void}[]} */
const followers = [];
let followFrame = 0, linkTimer = 0;

/**
 * "" if it is not set.
 * @param {string} key
 */
const viewText = key => view.get(key) || "";

/**
 * A link may have been edited.
 * @param {string} key @param {number} otherwise
 */
function viewNumber(key, otherwise) {
    const value = viewText(key).trim() ? Number(viewText(key)) : NaN;
    return Number.isFinite(value) ? Math.round(value) : otherwise;
}

function runFollowers() {
    for (const follower of followers) {
        const now = JSON.stringify(follower.keys.map(viewText));
        if (now !== follower.seen) {
            follower.seen = now;
            follower.act();
        }
    }
}

/**
 * Acts once the page is made, and whenever one of those parts of the view has changed.
 * @param {string[]} keys @param {() => void} act
 */
const follow = (keys, act) => followers.push({keys, seen: null, act});

/** Once more data has come. */
function refresh() {
    followers.forEach(follower => follower.seen = null);
    runFollowers();
}

/** @param {"pushState" | "replaceState"} how */
function writeLink(how) {
    clearTimeout(linkTimer);
    linkTimer = 0;
    if (location.protocol !== "about:") // a frame's srcdoc has no link
        history[how](null, "", `#${view}`);
}

/**
 * null and "" unset. A jump is a step in the browser's history, so Back undoes it.
 * @param {Record<string, string | number | null>} changes
 */
function setView(changes, isJump = false) {
    if (isJump && linkTimer)
        writeLink("replaceState");
    for (const [key, value] of Object.entries(changes))
        if (value === null || value === "")
            view.delete(key);
        else
            view.set(key, String(value));
    if (isJump)
        writeLink("pushState");
    else if (!linkTimer) // browsers limit how often the link may change
        linkTimer = setTimeout(() => writeLink("replaceState"), 350);
    cancelAnimationFrame(followFrame);
    followFrame = requestAnimationFrame(runFollowers);
}

addEventListener("hashchange", () => {
    clearTimeout(linkTimer);
    linkTimer = 0;
    view = new URLSearchParams(location.hash.slice(1));
    runFollowers();
});

/** @param {string} name */
const keyOf = name => name.toLowerCase().replace(/\W+/g, "-");

/**
 * One of several; the first is not in the link.
 * @param {string} key @param {string[]} names
 */
function viewChoice(key, names) {
    const index = () => Math.max(0, names.map(keyOf).indexOf(viewText(key)));
    const control = choice(names, () =>
        setView({[key]: control.index ? keyOf(names[control.index]) : null}));
    follow([key], () => control.choose(index()));
    return {node: control.node, index, name: () => names[index()]};
}

/** @param {string} key @param {string} text @param {boolean} usually */
function viewCheckbox(key, text, usually = true) {
    const input = element("input", {type: "checkbox"});
    const isOn = () => viewNumber(key, Number(usually)) !== 0;
    input.onchange = () => setView({[key]: input.checked === usually ? null : Number(!usually)});
    follow([key], () => input.checked = isOn());
    return {node: element("label", {}, input, text), isOn};
}

/**
 * The first is not in the link.
 * @param {string} key @param {string} description @param {string[]} names
 */
function viewMenu(key, description, names) {
    const node = element("select", {"aria-label": description},
                         ...names.map(name => element("option", {}, name)));
    const index = () => Math.max(0, names.indexOf(viewText(key)));
    node.onchange = () => setView({[key]: node.selectedIndex ? names[node.selectedIndex] : null});
    follow([key], () => node.selectedIndex = index());
    return {node, index};
}

/** @param {string} key @param {string} description */
function viewSearch(key, description) {
    const input =
        element("input", {type: "search", placeholder: description, "aria-label": description});
    input.oninput = () => setView({[key]: input.value});
    follow([key], () => input.value === viewText(key) || (input.value = viewText(key)));
    return input;
}

/**
 * Scrolls to a card, and gives the keyboard to its picture.
 * @param {string} id
 */
function reveal(id) {
    const section = document.getElementById(id);
    if (!section)
        return;
    const {top, bottom} = section.getBoundingClientRect();
    if (top < 0 || bottom > innerHeight)
        section.scrollIntoView();
    /** @type {HTMLElement} */ (section.querySelector("canvas, select") || section)
        .focus({preventScroll: true});
}
