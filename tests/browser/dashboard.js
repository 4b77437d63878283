import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { button, download, field, input, problemAt, seriousFindings, startDashboard, startProxy, state } from './harness.js';

const { daemon, finished, visit, signedIn } = await startDashboard(after);

const grid = await daemon.call('POST', '/mdps', { generator: 'gridworld' });
const committal = await daemon.call('POST', '/mdps', { generator: 'committal' });
const endless = {
    mdp: committal.id,
    algorithm: 'pg',
    gradient: 'sampled',
    schedule: { kind: 'constant', step_size: 1e-6 },
    stop: { seconds: 600 },
};

async function curveMoves(page) {
    const first = await page.locator('.chart').first().getAttribute('aria-label');
    await page.waitForFunction((before) => (document.querySelector('.chart')?.ariaLabel ?? before) !== before, first);
}

test('the printed link and one button draw Figure 2, from small files of this server', async (t) => {
    const { page, errors, requests } = await visit(t, daemon.link);
    await button(page, 'Run Figure 2').click();
    await page.getByText('2 of 2 jobs ended').waitFor({ timeout: 200_000 });
    const figure = page.getByRole('img', { name: /DynPG ends at 0\.9[5-8]\d*; Vanilla PG ends at 0\.(7[5-9]|8[0-2])/ });
    await figure.waitFor();
    await page.getByRole('link', { name: 'Experiments' }).click();
    await page.getByRole('link', { name: 'Figure 2' }).click();
    await figure.waitFor();
    assert.ok(![page.url(), ...requests.slice(1)].some((url) => url.includes(daemon.token)));
    assert.equal(await page.evaluate(() => document.cookie), '');
    assert.deepEqual(errors, []);

    assert.ok(requests.every((url) => url.startsWith(daemon.url)));
    let size = 0;
    for (const url of requests.filter((each) => !each.includes('/api/'))) {
        size += gzipSync(await (await fetch(url)).arrayBuffer()).length;
    }
    t.diagnostic(`${size} bytes gzipped`);
    assert.ok(size < 150_000);
});

test('without the link, the token is asked for', async (t) => {
    const { page } = await visit(t, daemon.url);
    await field(page, 'Token or link').fill('wrong');
    await page.keyboard.press('Enter');
    await page.getByText('token is not valid').waitFor();
    await field(page, 'Token or link').fill(daemon.token);
    await page.keyboard.press('Enter');
    await button(page, 'Sign out').click();
    await field(page, 'Token or link').waitFor();
    await page.reload();
    await field(page, 'Token or link').waitFor();
});

test('a label that looks like HTML stays text, from the upload to the shell and the downloads', async (t) => {
    const label = `=<img src=x onerror=alert(1)>'"$(echo run)`;
    const { page, errors } = await signedIn(t, '/');
    const transitions = [[label, label, null, 1, 1], [label, 'idle', null, 1, 0]];
    const model = { name: label, gamma: 0.5, states: [label], transitions };
    const file = { name: 'model.json', mimeType: 'application/json', buffer: Buffer.from(JSON.stringify(model)) };
    await page.getByLabel('Drop an MDP file').setInputFiles(file);
    await page.getByRole('img', { name: 'The model as a graph' }).waitFor();
    assert.deepEqual(await page.getByRole('cell').allTextContents(), [label, '1', label]);

    await page.getByRole('link', { name: 'Train on it' }).click();
    await input(page, 'name').fill(label);
    await page.getByText('The same from a shell').click();
    await page.locator('pre', { hasText: 'onerror' }).waitFor();
    const command = await page.locator('pre').textContent();
    const words = execFileSync('sh', ['-c', `curl() { printf '%s\\n' "$@"; }; ${command}`], { encoding: 'utf8' });
    assert.equal(JSON.parse(words.trim().split('\n').at(-1)).name, label);

    await button(page, 'Run 1 job').click();
    await state(page, 'succeeded');
    await page.getByText('0 wrong states').waitFor();
    assert.ok((await page.locator('h1').textContent()).endsWith(label));
    assert.equal(await page.locator('main img').count(), 0);

    await page.goto(page.url().replace('/jobs/', '/compare?jobs='));
    await page.getByRole('heading', { name: 'Results' }).waitFor();
    const csv = String(await download(page, 'Download Gap to optimal as CSV'));
    assert.match(csv, /\n"'=<img src=x onerror=alert\(1\)>'""\$/);
    assert.match(String(await download(page, 'Download Gap to optimal as SVG')), /^<svg xmlns.*<polyline.*=&lt;img/);
    assert.equal((await download(page, 'Download Gap to optimal as PNG')).toString('latin1', 1, 4), 'PNG');
    assert.deepEqual(errors, []);
});

test('under a path prefix, a grid is generated from the form, and its optimal policy drawn', async (t) => {
    const proxy = await startProxy(daemon);
    const { page, errors, requests } = await visit(t, `${proxy.url}#token=${daemon.token}`);
    t.after(proxy.close);
    await page.getByRole('link', { name: 'MDPs' }).click();
    await input(page, 'map').fill('S..G');
    await button(page, 'Generate').click();
    const arrows = page.getByRole('img', { name: 'The model as a grid' }).locator('.arrow');
    await arrows.first().waitFor({ state: 'attached' });
    const turns = await arrows.evaluateAll((all) => all.map((arrow) => arrow.getAttribute('transform').split(' ').at(-1)));
    assert.deepEqual(turns, ['rotate(0)', 'rotate(0)', 'rotate(0)']);
    assert.ok(requests.every((url) => url.startsWith(proxy.url)));
    assert.deepEqual(errors, []);
});

test('a large MDP is a table that can be searched', async (t) => {
    const mdp = await daemon.call('POST', '/mdps', { generator: 'garnet', params: { states: 100_000 }, gamma: 0.5 });
    const { page } = await signedIn(t, `/mdps/${mdp.id}`);
    await page.getByText('1–12 of 100,000').waitFor();
    await field(page, 'Find a state').fill('99999');
    await page.getByRole('cell', { name: '99999', exact: true }).waitFor();
    assert.equal(await page.locator('tbody tr').count(), 1);
});

test('a gap of 0 has a place on a log axis, and actions that tie are not wrong', async (t) => {
    const lake = await daemon.call('POST', '/mdps', { generator: 'frozen_lake' });
    const job = await finished('jobs', { mdp: lake.id, algorithm: 'policy_iteration' });
    const { page, errors } = await signedIn(t, `/jobs/${job.id}`);
    const svg = String(await download(page, 'Download Gap to optimal as SVG'));
    assert.match(svg, /text-anchor="end">0<.*text-anchor="end">0\.1</);
    assert.doesNotMatch(svg, /NaN|Infinity/);

    // So few steps from the end, most states cannot reach the goal whatever they do.
    const short = await finished('jobs', { mdp: lake.id, algorithm: 'dynpg', horizon: 3 });
    await page.goto(`${daemon.url}#/jobs/${short.id}?epoch=1`);
    await page.getByRole('slider').waitFor();
    await page.getByText('0 wrong states').waitFor();
    assert.deepEqual(errors, []);
});

test('a dropped file that is refused can be sent again with what it lacked', async (t) => {
    const { page } = await signedIn(t, '/');
    const dataTransfer = await page.evaluateHandle(() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(['state,action,next,reward\na,stay,a,1\n'], 'loop.csv'));
        return transfer;
    });
    await page.getByText('Drop an MDP file').dispatchEvent('drop', { dataTransfer });
    assert.match(await problemAt(page, 'gamma').textContent(), /^The model has no discount; give one, such as 0\.95\./);
    await input(page, 'gamma').fill('0.75');
    await button(page, 'Send again').click();
    await page.getByRole('row', { name: 'a 4 stay' }).waitFor();
});

test("a job's curve grows, and it can be zoomed, paused, resumed, annotated and cancelled", async (t) => {
    const job = await daemon.call('POST', '/jobs', endless);
    const { page, errors } = await signedIn(t, '/jobs');
    await page.getByRole('link', { name: `${job.id} · Vanilla PG` }).click();
    await curveMoves(page);

    await button(page, 'Edit name and notes').click();
    await field(page, 'Notes').fill('too small a step');
    await curveMoves(page);
    await button(page, 'Save').click();
    await page.locator('.notes', { hasText: 'too small a step' }).waitFor();

    await button(page, 'Pause').click();
    await state(page, 'paused');
    const plot = page.locator('.u-over').first();
    const finer = page.waitForRequest(/\/trace\?.*from=.*to=/);
    await plot.dragTo(plot, { sourcePosition: { x: 100, y: 50 }, targetPosition: { x: 200, y: 50 }, steps: 3 });
    await finer;
    await button(page, 'Reset zoom').waitFor();
    await page.goBack();
    await button(page, 'Reset zoom').waitFor({ state: 'detached' });

    await button(page, 'Resume').click();
    await state(page, 'running');
    await button(page, 'Cancel').click();
    await state(page, 'cancelled');
    assert.deepEqual(errors, []);
});

test('the slider shows an early policy with its wrong states, and a job can be extended', async (t) => {
    const job = await finished('jobs', { mdp: grid.id, algorithm: 'dynpg', keep_policies: true, stop: { epochs: 40 } });
    const { page, errors } = await signedIn(t, `/jobs/${job.id}`);
    await page.getByText('0 wrong states').waitFor();
    await page.getByRole('img', { name: /^error by epochs: overall ends at/ }).waitFor();
    await page.getByRole('slider').press('Home');
    await page.getByText(/^[1-9] wrong states/).waitFor();
    await page.reload();
    await page.getByText(/^[1-9] wrong states/).waitFor();
    assert.deepEqual(errors, []);

    await button(page, 'Extend').click();
    await field(page, 'Epochs').fill('50');
    await button(page, 'Go on').click();
    await page.locator('input[type=range][max="50"]').waitFor();
    // So short a run is repeated, and meanwhile the API answers that it has no results yet.
    assert.deepEqual(errors.filter((error) => !error.includes('status of 409')), []);
});

test('watched probabilities are drawn over the seeds and for one, and a reproduction agrees', async (t) => {
    const trace = { watch: [[0, 'right']] };
    const spec = { mdp: grid.id, algorithm: 'dynpg', gradient: 'sampled', seeds: 3, stop: { interactions: 20_000 }, trace };
    const experiment = await finished('experiments', { jobs: [spec] });
    const { page, errors } = await signedIn(t, `/jobs/${experiment.jobs[0]}`);
    await page.getByRole('img', { name: /π\(right \| 0\) ends at/ }).waitFor();
    await field(page, 'Seed').fill('2');
    await page.getByRole('heading', { name: 'Policy of seed 2' }).waitFor();
    const { watch } = await daemon.call('GET', `/jobs/${experiment.jobs[0]}/trace?seed=2`);
    await page.getByRole('heading', { name: 'Success' }).waitFor({ state: 'detached' });
    const csv = String(await download(page, 'Download Watched probabilities as CSV'));
    assert.equal(Number(csv.trim().split('\n').at(-1).split(',')[2]), watch[0].at(-1));

    await page.getByRole('link', { name: `experiment ${experiment.id}` }).click();
    await button(page, 'Reproduce').click();
    await page.getByText('The results agree bit for bit').waitFor();
    assert.deepEqual(errors, []);
});

test('a failed job says why', async (t) => {
    const mdp = await daemon.call('POST', '/mdps', { gamma: 0.9, states: 1, transitions: [[0, 0, 0, 1, 1e9], [0, 1, 0]] });
    const schedule = { kind: 'constant', step_size: 1e300 };
    const job = await finished('jobs', { mdp: mdp.id, algorithm: 'pg', schedule, stop: { steps: 10 } });
    assert.equal(job.state, 'failed');
    const { page } = await signedIn(t, `/jobs/${job.id}`);
    await page.getByText(job.error).waitFor();
});

test('a clone becomes a sweep of two fields, with errors beside the field and a heat map', async (t) => {
    const schedule = { kind: 'constant', step_size: 1, steps: 5 };
    const job = await finished('jobs', { mdp: grid.id, algorithm: 'dynpg', schedule, stop: { epochs: 10 } });
    const { page } = await signedIn(t, `/jobs/${job.id}`);
    await page.getByRole('link', { name: 'Clone' }).click();
    await page.getByText('Discount, horizon').click();
    await input(page, 'gamma').fill('7');
    await problemAt(page, 'gamma').getByText('at most 1, not 7').waitFor();
    await input(page, 'gamma').fill('0.9');
    for (const [name, values] of [['schedule.step_size', '1, 10'], ['schedule.steps', '2, 20, 50']]) {
        await field(page, 'Vary a setting').selectOption(name);
        await input(page, `sweep.${name}`).fill(values);
    }
    // A reload uses the address that the browser has heard of, which can lag behind the page's own.
    await page.waitForURL(/sweep\.schedule\.steps=2,\+20,\+50/);
    await button(page, 'Run 6 jobs').waitFor();
    await page.reload();
    await button(page, 'Run 6 jobs').click();
    await page.getByText('6 of 6 jobs ended').waitFor();
    await page.locator('a.heat-cell').nth(5).waitFor();
    await page.getByRole('link', { name: /Step size = 10, Steps per epoch = 50$/ }).click();
    await page.waitForURL(/#\/jobs\/\d+$/);
    const { spec } = await daemon.call('GET', page.url().split('#')[1]);
    assert.deepEqual([spec.gamma, spec.stop.epochs, spec.schedule.steps], [0.9, 10, 50]);
});

test('jobs that a search finds are compared, labelled by what differs', async (t) => {
    const spec = { mdp: grid.id, algorithm: 'dynpg', tags: ['discounts'] };
    for (const gamma of [0.5, 0.8]) await finished('jobs', { ...spec, gamma });
    await finished('jobs', { ...spec, tags: [] });
    const { page, errors } = await signedIn(t, '/jobs?sort=created');
    await page.getByRole('checkbox').nth(2).waitFor();
    await page.getByLabel('Search names').fill('discounts');
    await page.getByRole('checkbox').nth(2).waitFor({ state: 'detached' });
    for (const box of await page.getByRole('checkbox').all()) await box.check();
    await button(page, 'Compare 2 jobs').click();
    await page.getByRole('img', { name: /Discount γ = 0.5 ends at .*; Discount γ = 0.8 ends at/ }).waitFor();
    await field(page, 'Over').selectOption('epochs');
    await page.getByRole('img', { name: /^median gap by epochs/ }).waitFor();
    await page.goBack();
    await page.getByRole('img', { name: /^median gap by steps/ }).waitFor();
    assert.deepEqual(errors, []);
});

test('a share link reads one experiment without sign-in, until it is revoked', async (t) => {
    const experiment = await finished('experiments', { jobs: [{ mdp: grid.id, algorithm: 'dynpg' }] });
    const owner = (await signedIn(t, `/experiments/${experiment.id}`)).page;
    await button(owner, 'Make a share link').click();
    const link = await owner.locator('pre').textContent();

    const { page, errors } = await visit(t, link);
    await page.getByRole('link', { name: `${experiment.jobs[0]} · ` }).click();
    await page.waitForURL(/\/jobs\/\d+$/);
    await page.reload();
    await page.getByRole('img', { name: 'The learnt policy' }).waitFor();
    assert.match(String(await download(page, 'runs.csv')), /^seed,value/);
    assert.equal(await page.getByRole('button', { name: /Delete|Extend|Edit/ }).count(), 0);
    assert.deepEqual(await page.context().cookies(), []);
    assert.deepEqual(errors, []);

    await owner.goto(link);
    await owner.getByText('Shared, read-only').waitFor();
    await owner.goto(`${daemon.url}#/experiments/${experiment.id}`);
    owner.once('dialog', (dialog) => dialog.accept());
    await button(owner, 'Revoke').click();
    await owner.getByText('None have been made yet').waitFor();
    await page.reload();
    await page.getByText('This link has expired or was revoked').waitFor();
});

test('an invitation signs a viewer in, who is offered nothing to run', async (t) => {
    const form = (await signedIn(t, '/team')).page.getByRole('region', { name: 'Invite someone' });
    await form.getByLabel('User').fill('viewer-a');
    await form.getByLabel('Role').selectOption('viewer');
    await button(form, 'Invite').click();
    const { page, errors } = await visit(t, await form.locator('pre').textContent());
    await button(page, 'Accept the invitation').click();
    await button(page, 'Open the dashboard').click();
    await page.getByRole('heading', { name: 'Structure Matters' }).waitFor();
    assert.equal(await page.getByRole('button', { name: /^Run/ }).count(), 0);
    await page.getByRole('link', { name: 'Team' }).click();
    await page.getByText('You are viewer-a, with the role viewer').waitFor();
    assert.deepEqual(errors, []);
});

test('ten tabs share one stream, and outlive the tab that held it', async (t) => {
    const { page } = await signedIn(t, '/experiments');
    // Leaves first, so that the awaited stream cannot be the one from signing in.
    await page.goto('about:blank');
    await Promise.all([page.waitForResponse(/\/events$/), page.goto(`${daemon.url}#/experiments`)]);
    const streams = [];
    page.context().on('request', (request) => request.url().endsWith('/events') && streams.push(request));
    const tabs = await Promise.all(Array.from({ length: 9 }, () => page.context().newPage()));
    await Promise.all(tabs.map((tab) => tab.goto(`${daemon.url}#/mdps`)));
    const allSee = async (name) => {
        await daemon.call('PATCH', `/mdps/${committal.id}`, { name });
        await Promise.all(tabs.map((tab) => tab.getByText(name).waitFor()));
    };
    await allSee('renamed once');
    assert.equal(streams.length, 0);
    await page.close();
    await allSee('renamed twice');
    await allSee('renamed thrice');
    assert.equal(streams.length, 1);
});

test('a page catches up after the daemon restarts', async (t) => {
    const job = await daemon.call('POST', '/jobs', endless);
    const { page } = await signedIn(t, `/jobs/${job.id}`);
    await curveMoves(page);
    await daemon.stop();
    await page.getByText('Reconnecting').waitFor().finally(() => daemon.start());
    await page.getByText('Reconnecting').waitFor({ state: 'detached' });
    await curveMoves(page);
    await daemon.call('POST', `/jobs/${job.id}/cancel`);
    await state(page, 'cancelled');
});

for (const [colorScheme, width] of [['light', 1200], ['dark', 390]]) {
    test(`every page fits ${width} px in the ${colorScheme} theme, with no serious finding of axe-core`, async (t) => {
        const base = { mdp: committal.id, algorithm: 'dynpg', gradient: 'sampled', seeds: 3, stop: { interactions: 2000 } };
        const { id, jobs } = await finished('experiments', { base, sweep: { gamma: [0.5, 0.6], entropy: [0, 0.1] } });
        const { page, errors } = await signedIn(t, '/', { colorScheme, viewport: { width, height: 800 } });
        const lastToLoad = {
            '/': 'Latest jobs',
            '/mdps': 'Generate one',
            [`/mdps/${grid.id}`]: 'V* and the optimal policy',
            '/jobs': 'Sort by',
            [`/jobs/${jobs[0]}`]: 'wrong state',
            '/new': 'Storage',
            '/experiments': '4 of 4',
            [`/experiments/${id}`]: 'Colour by',
            '/team': 'Tokens and links',
        };
        for (const [view, text] of Object.entries(lastToLoad)) {
            await page.goto(`${daemon.url}#${view}`);
            await page.getByText(text).first().waitFor();
            await page.waitForFunction(() => !document.querySelector('.loading'));
            assert.deepEqual(await seriousFindings(page), [], view);
            assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, view);
        }
        assert.deepEqual(errors, []);
    });
}
