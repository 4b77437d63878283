// The frame around every page: signing in, and the choice of page by the part of the URL after #.
import { call } from './lib/api.js';
import { html, render, useEffect, useState } from './lib/ui.js';
import { JobPage } from './pages/job.js';
import { JobsPage } from './pages/jobs.js';
import { SignIn } from './pages/sign-in.js';
import { StartPage } from './pages/start.js';

/** @type {[RegExp, import('preact').FunctionComponent<any>][]} */
const PAGES = [
    [/^\/?$/, StartPage],
    [/^\/jobs$/, JobsPage],
    [/^\/jobs\/(\d+)$/, JobPage],
];

/** Trades a sign-in link's token for a cookie, and keeps it out of the browser's history. */
async function enter() {
    const token = /^#token=(.+)/.exec(location.hash)?.[1];
    if (token) history.replaceState(null, '', '#/');
    await (token ? call('POST', '/session', { token }) : call('GET', '/server'));
}

/** @param {{hash: string}} props */
function Page({ hash }) {
    const [path, search] = hash.slice(1).split('?');
    const [pattern, page] = PAGES.find(([candidate]) => candidate.test(path)) ?? [];
    if (!page) return html`<p class="card">There is no such page. <a href="#/">Go to the start.</a></p>`;
    return html`<${page} key=${path} id=${Number(pattern?.exec(path)?.[1])} query=${new URLSearchParams(search)} />`;
}

function App() {
    const [hash, setHash] = useState('');
    const [session, setSession] = useState(/** @type {{signedIn?: boolean, problem?: Error}} */ ({}));
    useEffect(() => {
        const signIn = () => {
            const hasLink = location.hash.startsWith('#token=');
            enter().then(
                () => setSession({ signedIn: true }),
                (problem) => setSession({ signedIn: false, problem: hasLink || problem.status !== 401 ? problem : undefined }),
            );
            setHash(location.hash);
        };
        addEventListener('hashchange', () => (location.hash.startsWith('#token=') ? signIn() : setHash(location.hash)));
        addEventListener('signed-out', () => setSession({ signedIn: false }));
        signIn();
    }, []);
    return html`
        <header>
            <a class="brand" href="#/"><img src="icon.svg" alt="" width="24" height="24" />dynpg</a>
            <nav><a href="#/jobs" aria-current=${hash.startsWith('#/jobs') ? 'page' : undefined}>Jobs</a></nav>
        </header>
        <main>
            ${session.signedIn && html`<${Page} hash=${hash} />`}
            ${session.signedIn === false && html`<${SignIn} problem=${session.problem} onSignedIn=${() => setSession({ signedIn: true })} />`}
        </main>`;
}

render(html`<${App} />`, document.body);
