// The URL holds the view: #/PATH?QUERY, or on a shared page #share=TOKEN/PATH?QUERY.

const split = () => /** @type {string[]} */ (/^#?(?:share=(\w+))?([^?]*)\??(.*)$/s.exec(location.hash));

export const shareToken = split()[1];

export function currentView() {
    const [, share, path, search] = split();
    return { share, path: path || '/', query: new URLSearchParams(search) };
}

/** Where a list's page starts. @param {URLSearchParams} query @param {string} name */
export const offsetIn = (query, name) => Math.min(Math.max(Math.floor(Number(query.get(name))) || 0, 0), 2 ** 30);

/** @param {URLSearchParams} query @param {string} name */
export const idsIn = (query, name) => [...new Set(query.get(name)?.match(/\d+/g)?.map(Number))];

/** Leaves out what is empty. @param {string} path @param {Record<string, unknown>} [values] */
export function withQuery(path, values = {}) {
    const given = Object.entries(values).filter(([, value]) => (value ?? '') !== '');
    const search = String(new URLSearchParams(given.map(([name, value]) => [name, String(value)])));
    return search ? `${path}?${search.replaceAll('%2C', ',')}` : path;
}

/** @param {string} path @param {Record<string, unknown>} [values] */
export const href = (path, values) => `#${shareToken ? `share=${shareToken}` : ''}${withQuery(path, values)}`;

/** @param {string} path @param {Record<string, unknown>} [values] */
export const go = (path, values) => location.assign(href(path, values));

/**
 * @param {Record<string, unknown>} changes
 * @param {{replace?: boolean}} [options] typing and dragging replace the view, so that Back does not replay them
 */
export function changeView(changes, { replace = false } = {}) {
    const { path, query } = currentView();
    history[replace ? 'replaceState' : 'pushState'](null, '', href(path, { ...Object.fromEntries(query), ...changes }));
    dispatchEvent(new Event('hashchange'));
}
