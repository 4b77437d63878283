// The frame around every page: signing in, the event stream, and the choice of page.
/** @import {Children, Server} from './lib/types.js' */
import { Action, Empty, Pending } from './components/basics.js';
import { ThemeChoice } from './components/theme.js';
import { isAtLink, signOut, useEntry } from './lib/entry.js';
import { follow } from './lib/events.js';
import { Session } from './lib/hooks.js';
import { currentView, href, shareToken } from './lib/router.js';
import { keepPlace } from './lib/scroll.js';
import { html, render, useEffect, useErrorBoundary, useState } from './lib/ui.js';
import { ComparePage } from './pages/compare.js';
import { ExperimentPage } from './pages/experiment.js';
import { ExperimentsPage } from './pages/experiments.js';
import { JobPage } from './pages/job.js';
import { JobsPage } from './pages/jobs.js';
import { MdpPage } from './pages/mdp.js';
import { MdpsPage } from './pages/mdps.js';
import { NewJobPage } from './pages/new-job.js';
import { Invitation, SignIn } from './pages/sign-in.js';
import { StartPage } from './pages/start.js';
import { TeamPage } from './pages/team.js';

/** @type {Map<string, [string, import('preact').FunctionComponent<any>]>} */
const PAGES = new Map([
    ['/', ['Start', /** @type {import('preact').FunctionComponent<any>} */ (StartPage)]],
    ['/mdps', ['MDPs', MdpsPage]],
    ['/mdps/ID', ['MDP', MdpPage]],
    ['/jobs', ['Jobs', JobsPage]],
    ['/jobs/ID', ['Job', JobPage]],
    ['/new', ['New job', NewJobPage]],
    ['/compare', ['Compare', ComparePage]],
    ['/experiments', ['Experiments', ExperimentsPage]],
    ['/experiments/ID', ['Experiment', ExperimentPage]],
    ['/team', ['Team', TeamPage]],
]);
const MENU = ['/mdps', '/jobs', '/experiments', '/new', '/team'];

/** @param {{path: string, query: URLSearchParams}} props */
function Page({ path, query }) {
    const [failure] = useErrorBoundary((error) => console.error(error));
    const id = /\d+$/.exec(path)?.[0] ?? '';
    const [title, page] = PAGES.get(path.replace(/\d+$/, 'ID')) ?? ['Not found'];
    useEffect(() => {
        document.title = `${`${title} ${id}`.trim()} · dynpg`;
        // The link or button that led here may be gone, so the keyboard starts again at the page's top.
        const main = /** @type {HTMLElement} */ (document.querySelector('main'));
        if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
        return keepPlace();
    }, []);
    if (page && !failure) return html`<${page} id=${Number(id)} query=${query} />`;
    const reason = failure ? 'This view could not be drawn.' : 'There is no such page.';
    return html`<${Empty}>${reason} <a href=${href('/')}>Go to the start.</a><//>`;
}

/** @param {{server: Server, path: string, query: URLSearchParams}} props */
function LivePage({ server, path, query }) {
    const [live, setLive] = useState({ version: 0, connection: 0, isOnline: true });
    useEffect(() => {
        const controller = new AbortController();
        /** @param {boolean} isOnline */
        const count = (isOnline) => setLive((last) => ({
            isOnline,
            version: last.version + Number(isOnline),
            connection: last.connection + Number(isOnline && !last.isOnline),
        }));
        follow(shareToken ? `/experiments/${server.experiment}/events` : '/events', controller.signal, count);
        addEventListener('stored', () => count(true), { signal: controller.signal });
        return () => controller.abort();
    }, []);
    const shown = shareToken && path === '/' ? `/experiments/${server.experiment}` : path;
    return html`
        ${!live.isOnline && html`<p class="problem" role="status">The server does not answer. Reconnecting…</p>`}
        <${Session.Provider} value=${{ server, ...live }}><${Page} key=${shown} path=${shown} query=${query} /><//>`;
}

/** @param {{server?: Server, path: string}} props */
const Header = ({ server, path }) => html`
    <header>
        <a class="brand" href=${href('/')}><img src="icon.svg" alt="" width="24" height="24" />dynpg</a>
        ${server && shareToken && html`<span class="state">Shared, read-only</span>`}
        ${server && !shareToken && html`
            <nav>
                ${MENU.filter((item) => item !== '/new' || server.role !== 'viewer').map((item) => html`
                    <a href=${href(item)} aria-current=${path.startsWith(item) ? 'page' : undefined}>
                        ${PAGES.get(item)?.[0]}
                    </a>`)}
            </nav>`}
        <span class="row small account">
            <${ThemeChoice} />
            ${server?.user && html`
                <span class="muted wide-only">${server.user}</span><${Action} run=${signOut}>Sign out<//>`}
        </span>
    </header>`;

/** @param {{children: Children}} props */
function Notice({ children }) {
    const [isDismissed, setDismissed] = useState(false);
    return !isDismissed && html`
        <div class="panel row spread small" role="status">
            <span class="notes">${children}</span>
            <button onClick=${() => setDismissed(true)}>Dismiss</button>
        </div>`;
}

/** What has become of requests whose forms the user has left. */
function Outcomes() {
    const [outcomes, setOutcomes] = useState(/** @type {{text: string, link?: string}[]} */ ([]));
    useEffect(() => {
        const add = (/** @type {any} */ event) => setOutcomes((last) => [...last, event.detail]);
        addEventListener('notice', add);
        return () => removeEventListener('notice', add);
    }, []);
    return outcomes.map(({ text, link }) => html`<${Notice}>${text} ${link && html`<a href=${link}>Open it.</a>`}<//>`);
}

function App() {
    const [{ path, query }, setView] = useState(currentView);
    const [{ server, formerUser, invitation, isSignedOut, problem }, enter] = useEntry();
    const signIn = async () => {
        await enter();
        setView(currentView());
    };
    useEffect(() => {
        addEventListener('hashchange', () => {
            if (currentView().share !== shareToken) location.reload();
            else if (isAtLink()) signIn();
            else setView(currentView());
        });
        signIn();
    }, []);
    const content = () => {
        if (server) return html`<${LivePage} server=${server} path=${path} query=${query} />`;
        if (invitation) return html`<${Invitation} key=${invitation} token=${invitation} onSignedIn=${signIn} />`;
        if (!isSignedOut || (shareToken && problem)) return html`<${Pending} problem=${problem} />`;
        if (shareToken) return html`<${Empty}>This link has expired or was revoked. Ask its sender for a new one.<//>`;
        return html`<${SignIn} problem=${problem} onSignedIn=${signIn} />`;
    };
    return html`
        <${Header} server=${server} path=${path} />
        <main tabindex="-1">
            ${formerUser && html`
                <${Notice} key=${server?.user}>
                    This browser is now signed in as <b>${server?.user}</b>, and no longer as ${formerUser}.
                <//>`}
            <${Outcomes} key=${`of ${server?.user}`} />
            ${content()}
        </main>`;
}

// index.html has a header only so that something is painted before the modules have loaded.
document.body.replaceChildren();
render(html`<${App} />`, document.body);
