// Back returns to where a page was left. The browser cannot do that, as the page is still empty when it tries.
import { currentView } from './router.js';

const PATIENCE_MS = 5000;

/**
 * Scrolls a page that has just opened to its top or, if it was visited before, to its place as soon as it has grown
 * that far. From then on it notes the place in the history.
 * @returns {() => void} ends this
 */
export function keepPlace() {
    const place = history.state?.place ?? 0;
    const { path } = currentView();
    const left = new AbortController();
    const { signal } = left;
    const observer = new ResizeObserver(() => scrollTo(0, place));
    let isReturning = place > 0;
    const arrive = () => {
        isReturning = false;
        observer.disconnect();
    };
    scrollTo(0, place);
    if (isReturning) observer.observe(document.body);
    setTimeout(arrive, PATIENCE_MS);
    for (const type of ['wheel', 'pointerdown', 'keydown']) addEventListener(type, arrive, { signal });
    // The history moves on before this page closes, and the browser may scroll meanwhile.
    const note = () => !isReturning && currentView().path === path && history.replaceState({ place: scrollY }, '');
    for (const type of ['scrollend', 'click']) addEventListener(type, note, { signal, capture: true });
    return () => {
        arrive();
        left.abort();
    };
}
