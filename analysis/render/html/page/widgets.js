/* Elements, controls and canvases. Text only ever enters the page as a text node. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, string>} attributes @param {(Node | string)[]} children
 */
function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes))
        made.setAttribute(name, value);
    made.append(...children);
    return made;
}

/** @param {string} id @param {string} title @param {Node[]} controls @param {Node[]} content */
function card(id, title, controls, ...content) {
    const bar = element("div", {class: "bar"}, element("h2", {}, title), ...controls);
    return element("section", {id}, bar, ...content);
}

/** @param {string} text */
const caption = text => element("p", {class: "caption"}, text);

/**
 * How to use a picture; it is not printed.
 * @param {string} text
 */
const hint = text => element("p", {class: "caption hint"}, text);

/** @param {Lines} lines */
const lineCaptions = lines => lines.map(([name, text]) =>
    element("p", {class: "caption"}, ...(name ? [element("b", {}, name), ": "] : []), text));

/**
 * Without those that have no text.
 * @param {string[][]} terms  a name and a text
 */
const termList = terms => element("dl", {}, ...terms.flatMap(([name, text]) =>
    text ? [element("dt", {}, name), element("dd", {}, text)] : []));

/** @param {string} text @param {() => void} act */
function button(text, act) {
    const made = element("button", {type: "button"}, text);
    made.onclick = act;
    return made;
}

/**
 * One of several, the first to begin with.
 * @param {string[]} names @param {() => void} changed
 */
function choice(names, changed) {
    /** @param {number} index  -1 is none */
    function choose(index) {
        control.index = index;
        buttons.forEach((each, i) => each.setAttribute("aria-pressed", String(i === index)));
    }
    const control = {index: 0, node: element("span", {class: "choice"}), choose};
    const buttons = names.map((name, i) => button(name, () => {
        choose(i);
        changed();
    }));
    choose(0);
    control.node.append(...buttons);
    return control;
}

/**
 * A button that reads as a link.
 * @param {string} text @param {() => void} act
 */
function action(text, act) {
    const made = button(text, act);
    made.className = "action";
    return made;
}

/**
 * Keeps the keyboard's place when the content is made anew.
 * @param {HTMLElement} parent @param {(Node | string)[]} children
 */
function refill(parent, ...children) {
    const buttons = () => [...parent.querySelectorAll("button")];
    const place = buttons().findIndex(each => each === document.activeElement);
    parent.replaceChildren(...children);
    if (place >= 0)
        (buttons()[place] || buttons().pop() || parent).focus({preventScroll: true});
}

/**
 * @param {HTMLElement} node @param {Record<string, () => void>} acts  by the key's name, which
 *     begins with "Shift+" for an arrow with that held
 */
function onKeys(node, acts) {
    node.tabIndex = 0;
    node.onkeydown = event => {
        const name = (event.shiftKey && event.key.length > 1 ? "Shift+" : "") + event.key;
        if (Object.keys(acts).includes(name) && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            acts[name]();
        }
    };
}

/** @param {number} share @param {boolean} poor */
function meter(share, poor = false) {
    const filled = element("div", {style: `width: ${100 * Math.min(share, 1)}%`});
    return element("div", {class: poor ? "track poor" : "track"}, filled);
}

/** @param {string[][]} entries  a colour's name and its meaning */
function legend(entries) {
    return element("div", {class: "legend"}, ...entries.map(([name, text]) =>
        element("span", {}, element("i", {style: `background: var(--${name})`}), text)));
}

const rootStyle = getComputedStyle(document.documentElement);
/**
 * Asking the browser is slow. Whoever changes the theme clears them.
 * @type {Map<string, string>}
 */
const colours = new Map();

/** @param {string} name */
function colour(name) {
    if (!colours.has(name))
        colours.set(name, rootStyle.getPropertyValue(`--${name}`).trim());
    return String(colours.get(name));
}

/** @param {string} name */
const rgb = name => [1, 3, 5].map(at => parseInt(colour(name).slice(at, at + 2), 16));

/**
 * Black or white, whichever can be read on a colour.
 * @param {string} ink
 */
function inkOn(ink) {
    const [red, green, blue] = rgb(ink);
    return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? "#000" : "#fff";
}

const tip = element("div", {id: "tip", role: "tooltip", hidden: ""});

/** @param {MouseEvent} event @param {string} text */
function showTip(event, text) {
    tip.textContent = text;
    tip.hidden = !text;
    const below = event.clientY + 16 + tip.offsetHeight < innerHeight;
    tip.style.left =
        `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${below ? event.clientY + 16 : event.clientY - tip.offsetHeight - 8}px`;
}

/** @typedef {CanvasRenderingContext2D} Pen */

/**
 * Called when the size or the colours change.
 * @type {(() => void)[]}
 */
const painters = [];

/** A narrower picture would have no room beside its labels, so this one scrolls instead. */
const LEAST_PICTURE_WIDTH = 240;

/**
 * A canvas as wide as its card, sharp on any screen. A hidden one is painted once it is shown.
 * @param {string} description
 * @param {(width: number) => number} layOut  gives its height
 * @param {(pen: Pen, width: number) => void} paint
 * @param {(x: number, y: number) => string} explain  the tip for a point
 */
function picture(description, layOut, paint, explain) {
    const node = element("canvas", {role: "img", "aria-label": description,
                                    style: `min-width: ${LEAST_PICTURE_WIDTH}px`});
    const pen = /** @type {Pen} */ (node.getContext("2d"));
    function repaint() {
        if (node.clientWidth < LEAST_PICTURE_WIDTH)
            return;
        const height = layOut(node.clientWidth);
        node.style.height = `${height}px`;
        node.width = Math.round(node.clientWidth * devicePixelRatio);
        node.height = Math.round(height * devicePixelRatio);
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = `11.5px ${getComputedStyle(node).fontFamily}`;
        pen.textBaseline = "middle";
        paint(pen, node.clientWidth);
    }
    node.onmousemove = event =>
        showTip(event, event.buttons ? "" : explain(event.offsetX, event.offsetY));
    node.onmouseleave = event => showTip(event, "");
    painters.push(repaint);
    return {node: element("div", {class: "picture"}, node), canvas: node, repaint};
}

/**
 * @param {Pen} pen @param {string} text @param {number} x @param {number} y
 * @param {CanvasTextAlign} align
 */
function label(pen, text, x, y, align, ink = "faint") {
    pen.fillStyle = colour(ink);
    pen.textAlign = align;
    pen.fillText(text, x, y);
}

/**
 * The title of a vertical axis.
 * @param {Pen} pen @param {string} text @param {number} y
 */
function sideLabel(pen, text, y) {
    pen.save();
    pen.rotate(-Math.PI / 2);
    label(pen, text, -y, 7, "center");
    pen.restore();
}

/** @param {Pen} pen @param {string} text @param {number} width */
function shortened(pen, text, width) {
    const whole = pen.measureText(text).width;
    if (whole <= width)
        return text;
    const kept = Math.floor(text.length * width / whole) - 2;
    return kept < 3 ? "" : `${text.slice(0, kept)}…`;
}

/**
 * @param {Pen} pen @param {string} ink
 * @param {number} x @param {number} y @param {number} width @param {number} height
 */
function box(pen, ink, x, y, width, height) {
    pen.fillStyle = colour(ink);
    pen.fillRect(x, y, width, height);
}

/**
 * A box with as much of its name as fits.
 * @param {Pen} pen @param {string} ink @param {string} name
 * @param {number} x @param {number} y @param {number} width @param {number} height
 */
function namedBox(pen, ink, name, x, y, width, height) {
    box(pen, ink, x, y, width > 4 ? width - 0.5 : width, height);
    if (width < 30 || height < 12 || !name)
        return;
    const fits = pen.measureText(name).width <= width - 6;
    const brief = name.replace(/^MPI_|^\w+::(?=.*::)/, "");
    const alpha = pen.globalAlpha;
    pen.fillStyle = alpha < 0.5 ? colour("faint") : inkOn(ink);
    pen.globalAlpha = 1;
    pen.textAlign = "left";
    pen.fillText(fits ? name : shortened(pen, brief, width - 6), x + 4,
                 y + Math.min(height / 2, 9));
    pen.globalAlpha = alpha;
}

/**
 * Around what is selected.
 * @param {Pen} pen @param {number} x @param {number} y @param {number} width @param {number} height
 */
function outline(pen, x, y, width, height) {
    for (const [ink, thickness] of [["card", 4], ["ink", 2]]) {
        pen.strokeStyle = colour(String(ink));
        pen.lineWidth = Number(thickness);
        pen.strokeRect(x, y, Math.max(width, 1), height);
    }
}
