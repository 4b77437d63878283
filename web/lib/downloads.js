// Files that the browser saves.
import { send } from './api.js';
import { render } from './ui.js';

const PNG_SCALE = 5;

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

/** @typedef {{drawing: () => import('preact').VNode, rows: () => unknown[][]}} Printable */

/** @param {Printable} figure */
const asCsv = ({ rows }) => new Blob(rows().map((row) => `${row.map(csvCell).join(',')}\n`), { type: 'text/csv' });

/** @param {Printable} figure */
function asSvg({ drawing }) {
    const holder = document.createElement('div');
    render(drawing(), holder);
    return new Blob([new XMLSerializer().serializeToString(holder.children[0])], { type: 'image/svg+xml' });
}

/** @param {Printable} figure @returns {Promise<Blob>} */
async function asPng(figure) {
    const image = new Image();
    image.src = URL.createObjectURL(asSvg(figure));
    await image.decode();
    const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
    canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    return canvas.convertToBlob();
}

/** @type {Record<string, (figure: Printable) => Blob | Promise<Blob>>} */
export const FIGURE_FORMATS = { SVG: asSvg, PNG: asPng, CSV: asCsv };

/** @param {string} title @param {Printable} figure @param {string} format */
export async function saveFigure(title, figure, format) {
    save(`${title.replace(/\W+/g, '-')}.${format}`.toLowerCase(), await FIGURE_FORMATS[format](figure));
}
