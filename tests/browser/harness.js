// The real daemon and a real Chromium, or with DYNPG_BROWSER=firefox a real Firefox.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import axe from 'axe-core';
import { chromium, firefox } from 'playwright-core';

export const isFirefox = process.env.DYNPG_BROWSER === 'firefox';

const firstOnPath = (...names) =>
    execFileSync('sh', ['-c', names.map((name) => `command -v ${name}`).join(' || ')], { encoding: 'utf8' }).trim();

export function launchBrowser() {
    if (isFirefox) {
        // This channel drives an unpatched Firefox. Without names or a proxy it reaches nothing but the daemon.
        const firefoxUserPrefs = { 'network.dns.disabled': true, 'network.proxy.type': 0 };
        return firefox.launch({ channel: 'moz-firefox', executablePath: firstOnPath('firefox-esr', 'firefox'), firefoxUserPrefs });
    }
    // The headless shell opens a page in half the time, since it builds no window around it.
    const executablePath = firstOnPath('chromium-headless-shell', 'chromium');
    return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

export class Daemon {
    folder = mkdtempSync(join(tmpdir(), 'dynpg-browser-'));
    address = '127.0.0.1:0';

    async start() {
        const options = ['serve', '--data', join(this.folder, 'data'), '--listen', this.address, '--show-link'];
        options.push('--workers', '1');
        this.process = spawn(process.env.DYNPG ?? 'build/dynpg', options, { stdio: ['ignore', 'pipe', 'pipe'] });
        this.log = '';
        this.process.stderr.on('data', (text) => (this.log += text));
        const [printed] = await once(this.process.stdout, 'data');
        [this.link, this.address, this.token] = /http:\/\/(\S+)\/#token=(\w+)/.exec(printed);
        this.url = `http://${this.address}/`;
        return this;
    }

    async stop() {
        this.process.kill();
        const [status] = await once(this.process, 'close');
        if (status !== 0) throw new Error(`the daemon ended with ${status}: ${this.log}`);
    }

    async remove() {
        await this.stop();
        rmSync(this.folder, { recursive: true });
    }

    async call(method, path, body) {
        const headers = { Authorization: `Bearer ${this.token}` };
        const response = await fetch(`${this.url}api/v1${path}`, { method, headers, body: JSON.stringify(body) });
        if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
        return response.status === 204 ? null : response.json();
    }
}

// Serves the daemon under /prefix/, as a reverse proxy would.
export async function startProxy(daemon) {
    const server = createServer((request, response) => {
        if (!request.url.startsWith('/prefix/')) return response.writeHead(404).end();
        const { method, headers } = request;
        const onward = forward(daemon.url + request.url.slice('/prefix/'.length), { method, headers }, (answer) =>
            answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
        );
        response.on('close', () => onward.destroy());
        return request.pipe(onward.on('error', () => response.destroy()));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const close = () => {
        server.close();
        server.closeAllConnections();
    };
    return { url: `http://127.0.0.1:${server.address().port}/prefix/`, close };
}

// A page in a browser profile of its own. It notes errors and every URL that it asks for.
export async function openPage(browser, url, options = {}) {
    const page = await (await browser.newContext(options)).newPage();
    page.context().setDefaultTimeout(60_000);
    const errors = [];
    const requests = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(url);
    return { page, errors, requests };
}

// A browser and a daemon for the tests of one file, and the ways into them. Takes the file's "after" hook.
export async function startDashboard(after) {
    const [browser, daemon] = await Promise.all([launchBrowser(), new Daemon().start()]);
    after(async () => {
        await browser.close();
        await daemon.remove();
    });

    async function finished(kind, body) {
        const { id } = await daemon.call('POST', `/${kind}`, body);
        return daemon.call('GET', `/${kind}/${id}?wait=250`);
    }

    async function visit(t, url, options) {
        const opened = await openPage(browser, url, options);
        t.after(() => opened.page.context().close());
        return opened;
    }

    async function enter(opened, view) {
        await button(opened.page, 'Sign out').waitFor();
        const show = (next) => opened.page.goto(`${daemon.url}#${next}`);
        await show(view);
        return { ...opened, show };
    }

    const signedIn = async (t, view, options) => enter(await visit(t, daemon.link, options), view);

    // Saves signing in again, for tests that leave nothing behind in the browser.
    let kept;
    async function inKeptTab(t, view) {
        kept ??= await enter(await openPage(browser, daemon.link), view);
        t.after(() => kept.show('/compare'));
        kept.errors.length = 0;
        await kept.show(view);
        return kept;
    }

    return { daemon, finished, visit, signedIn, inKeptTab };
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const field = (page, name) => page.getByLabel(name, { exact: true });
// By its name in the API, whatever its label.
export const input = (page, name) => page.locator(`[name="${name}"], [name="params.${name}"]`);
export const problemAt = (page, name) => page.locator('.field, .values', { has: input(page, name) }).getByRole('alert');
export const tick = (page, name) => page.getByRole('checkbox', { name, exact: true });
export const focused = (page, name) => input(page, name).and(page.locator(':focus')).waitFor();
export const state = (page, name) => page.locator(`.state.${name}`).first().waitFor();
export const fact = (page, name) => page.locator(`dt:text-is("${name}") + dd`).first();

export async function download(page, name) {
    const [file] = await Promise.all([page.waitForEvent('download'), button(page, name).click()]);
    return readFileSync(await file.path());
}

// The record whose page is about to open.
export async function arrivedAt(page, daemon, kind) {
    await page.waitForFunction((start) => new RegExp(`^#/${start}/\\d`).test(location.hash), kind);
    return daemon.call('GET', await page.evaluate(() => location.hash.slice(1).split('?')[0]));
}

// Runs the job of the form that is on show.
export async function submitted(page, daemon) {
    await button(page, 'Run 1 job').click();
    return arrivedAt(page, daemon, 'jobs');
}

// A table's rows, as objects by the columns' titles.
export async function tableOf(page, name) {
    return page.getByRole('region', { name, exact: true }).evaluate((region) => {
        const texts = (row) => [...row.cells].map((cell) => cell.innerText.replace(/\s+/g, ' ').trim());
        const [head, ...rows] = [...region.querySelectorAll('tr')].map(texts);
        return rows.map((row) => Object.fromEntries(row.map((text, i) => [head[i], text])));
    });
}

// What axe-core finds serious or critical on the page as it stands.
export async function seriousFindings(page) {
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ['violations'] }));
    return violations
        .filter(({ impact }) => ['serious', 'critical'].includes(impact))
        .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}
