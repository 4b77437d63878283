// Files that the browser saves.
/** @import {Figure} from './types.js' */
import { send } from './api.js';
import { figureSvg } from './figure-svg.js';

const PNG_SCALE = 4;

/** @param {string} name @param {Blob} content */
function save(name, content) {
    const url = URL.createObjectURL(content);
    Object.assign(document.createElement('a'), { href: url, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

/** A plain link would hide a refusal, and could not carry a share link's token. @param {string} name @param {string} path */
export async function saveAnswer(name, path) {
    save(name, await (await send('GET', path)).blob());
}

/** An apostrophe keeps a spreadsheet from running a text as a formula. @param {unknown} value */
const csvCell = (value) =>
    typeof value === 'string' ? `"${value.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"` : (value ?? '');

/** @param {Figure} figure */
function figureCsv({ curves, xLabel, yLabel }) {
    const rows = curves.flatMap(({ label, x, y, low, high, endless }) =>
        x.flatMap((at, i) => (y[i] === null && !endless?.[i] ? [] : [[label, at, y[i], low?.[i], high?.[i]]])));
    const lines = [['curve', xLabel, yLabel, 'low', 'high'], ...rows].map((row) => `${row.map(csvCell).join(',')}\n`);
    return new Blob(lines, { type: 'text/csv' });
}

/** @param {Figure} figure @returns {Promise<Blob>} */
async function figurePng(figure) {
    const image = new Image();
    image.src = URL.createObjectURL(figureSvg(figure));
    await image.decode();
    const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
    canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    return canvas.convertToBlob();
}

/** @type {Record<string, (figure: Figure) => Blob | Promise<Blob>>} */
export const FIGURE_FORMATS = { SVG: figureSvg, PNG: figurePng, CSV: figureCsv };

/** @param {Figure} figure @param {string} format */
export async function saveFigure(figure, format) {
    save(`${figure.title.replace(/\W+/g, '-')}.${format}`.toLowerCase(), await FIGURE_FORMATS[format](figure));
}
