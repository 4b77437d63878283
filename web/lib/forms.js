// What forms have in common.
import { call } from './api.js';
import { isCut, RETRY_MS } from './hooks.js';
import { go, href } from './router.js';
import { useEffect, useRef, useState } from './ui.js';

/**
 * Posts questions, and again once they have changed and rested, and until the server answers. The last answers stay meanwhile.
 * @param {string | null} path @param {object[]} bodies @param {number} rest in ms
 * @returns {{answers?: any[], problem?: Error, isStale: boolean}}
 */
export function useAnswers(path, bodies, rest) {
    const question = JSON.stringify([path, bodies]);
    const [result, setResult] = useState(/** @type {{question?: string, answers?: any[], problem?: Error}} */ ({}));
    useEffect(() => {
        const controller = new AbortController();
        const ask = async () => {
            if (!path) return;
            const next = await Promise.all(bodies.map((body) => call('POST', path, { body, signal: controller.signal }))).then(
                (answers) => ({ answers }),
                (problem) => ({ problem }),
            );
            if (controller.signal.aborted) return;
            setResult({ ...next, question });
            if ('problem' in next && isCut(next.problem)) timer = setTimeout(ask, RETRY_MS);
        };
        let timer = setTimeout(ask, rest);
        return () => {
            clearTimeout(timer);
            controller.abort();
        };
    }, [question]);
    return { ...result, isStale: result.question !== question };
}

/**
 * Leads to the page of what a request makes. Whoever has left the form meanwhile stays, and gets a notice.
 * @returns {(subject: string, request: Promise<string>) => Promise<void>} the request gives the page's path
 */
export function useOnward() {
    const isShown = useRef(true);
    useEffect(() => () => void (isShown.current = false), []);
    /** @param {string} text @param {string} [link] */
    const tell = (text, link) => void dispatchEvent(new CustomEvent('notice', { detail: { text, link } }));
    return (subject, request) => request.then(
        (path) => (isShown.current ? go(path) : tell(`${subject} is ready.`, href(path))),
        (problem) => (isShown.current ? Promise.reject(problem) : tell(`${subject} failed: ${problem.message}`)),
    );
}

/**
 * Takes the user to what a form's refusal is about: the field at fault, or else the reason.
 * @param {unknown} refusal @returns a ref for the form
 */
export function useFocusOnRefusal(refusal) {
    const form = useRef(/** @type {HTMLFormElement | null} */ (null));
    useEffect(() => {
        const find = (/** @type {string} */ what) => /** @type {HTMLElement | null} */ (form.current?.querySelector(what));
        if (!refusal) return;
        const field = find('[aria-invalid]');
        const target = field ?? find('[role=alert]');
        target?.closest('details')?.setAttribute('open', '');
        if (!field) target?.setAttribute('tabindex', '-1');
        target?.focus();
    }, [refusal]);
    return form;
}
