/* Numbers as text, with their units, and round places for the ticks of an axis. */

/** @typedef {[number, string][]} Units  factor and name, falling */

const HOUR = 3600e9;
/** @type {Units} */
const TIME_UNITS = [[1e9, " s"], [1e6, " ms"], [1e3, " µs"], [1, " ns"]];
/** @type {Units} */
const BYTE_UNITS = [[1e15, " PB"], [1e12, " TB"], [1e9, " GB"], [1e6, " MB"], [1e3, " kB"],
                    [1, " B"]];
/** @type {Units} */
const BINARY_UNITS = [[2 ** 40, " TiB"], [2 ** 30, " GiB"], [2 ** 20, " MiB"], [1024, " KiB"],
                      [1, " B"]];
/** @type {Units} */
const COUNT_UNITS = [[1e12, "T"], [1e9, "G"], [1e6, "M"], [1e3, "k"], [1, ""]];

/** @param {number} value @param {Units} units */
function unitFor(value, units) {
    return units.find(([factor]) => Math.abs(value) >= factor * 0.9995) || units[units.length - 1];
}

/**
 * Three digits.
 * @param {number} value @param {Units} units
 */
function withUnit(value, units) {
    const [factor, name] = unitFor(value, units);
    const scaled = value / factor;
    return (factor === 1 || scaled >= 999.5 ? countText(scaled) : scaled.toPrecision(3)) + name;
}

/** @param {number} value */
const countText = value => Math.round(value).toLocaleString("en-US");

/**
 * As mt_words_ns has it.
 * @param {number} ns
 */
function timeText(ns) {
    return ns >= HOUR ? `${(ns / HOUR).toFixed(Number(ns < 100 * HOUR))} h`
        : ns ? withUnit(ns, TIME_UNITS).replace(",", "") : "0 s";
}

/** @param {number} bytes */
const bytesText = bytes => withUnit(bytes, BYTE_UNITS);
/** @param {number} share */
const shareText = share => share > 0 && share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * How a number of each unit of the views reads.
 * @type {Record<string, (value: number) => string>}
 */
const UNIT_TEXT = {
    seconds: timeText, bytes: bytesText, count: countText, share: shareText, id: String,
    rank: String, flag: value => value ? "yes" : "", number: value => value.toFixed(2),
    "bytes/s": value => `${bytesText(value)}/s`,
};

/** @param {number} first @param {number} last */
const ranksText = (first, last) => first === last ? `rank ${first}` : `ranks ${first}–${last}`;

/**
 * To the nanosecond, as the commands take it.
 * @param {number} ns
 */
const exactTimeText = ns => `${(ns / 1e9).toFixed(9).replace(/\.?0+$/, "")}s`;

/**
 * The least of 1, 2, 5, 10, 20... that is at least `least`.
 * @param {number} least
 */
function roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
    return power * ([1, 2, 5].find(factor => factor * power >= least) || 10);
}

/**
 * At most about `most` ticks, all in one unit and with just the digits that tell them apart.
 * @param {number} from @param {number} to @param {number} most @param {Units} units
 */
function ticks(from, to, most, units) {
    const least = (to - from) / Math.max(most, 1), tenth = HOUR / 10;
    const isInHours = units === TIME_UNITS && to >= HOUR && least > tenth / 2;
    const step = isInHours ? tenth * roundStep(least / tenth) : roundStep(least);
    const [factor, name] = isInHours ? [HOUR, " h"] : unitFor(to, units);
    const digits = Math.max(0, Math.ceil(Math.log10(factor / step) - 1e-9));
    const first = Math.ceil(from / step);
    return Array.from({length: Math.floor(to / step) - first + 1}, (_, i) => {
        const value = (first + i) * step;
        return {value, text: value ? (value / factor).toFixed(digits) + name : "0"};
    });
}
