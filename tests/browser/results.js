// What tables, headlines and verdicts say, against what was measured.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { button, download, fact, field, input, problemAt, startDashboard, state, tableOf } from './harness.js';

const { daemon, finished, inKeptTab } = await startDashboard(after);

const armsOf = (good, bad) =>
    daemon.call('POST', '/mdps', {
        gamma: 0.9,
        states: ['hall', 's'],
        initial: { s: 1 },
        transitions: [['hall', 'enter', 's', 1, 0], ['s', 'good', 's', 1, good], ['s', 'bad', 's', 1, bad]],
    });
// V* is 12345.6, and the uniform policy's gap 55.
const twoArms = await armsOf(1234.56, 1223.56);
const grid = await daemon.call('POST', '/mdps', { generator: 'gridworld' });
const idle = { algorithm: 'pg', schedule: { kind: 'constant', step_size: 1e-300 }, stop: { steps: 1 } };
const endless = { ...idle, mdp: grid.id, schedule: { kind: 'constant', step_size: 1e-6 }, stop: { seconds: 600 } };
const sampled = { mdp: grid.id, algorithm: 'dynpg', gradient: 'sampled', seeds: 3, stop: { interactions: 5000 } };

const column = (rows, title) => rows.map((row) => row[title]);
const [BRIGHTEST, DARKEST] = ['rgb(253, 231, 37)', 'rgb(68, 1, 84)'];
const heatCells = (page) =>
    page.locator('.heat-cell').evaluateAll((cells) =>
        cells.map((cell) => ({ text: cell.innerText.replace(/\s+/g, ' ').trim(), fill: cell.style.backgroundColor })));

test('a state is wrong by what its policy loses, and a gap is shown with V* and the share closed', async (t) => {
    const job = await finished('jobs', { ...idle, mdp: twoArms.id });
    const { page, errors, show } = await inKeptTab(t, `/jobs/${job.id}`);
    await page.locator('.bad', { hasText: '1 wrong state.' }).waitFor();
    const [hall, arms] = await tableOf(page, 'Policy');
    assert.deepEqual([hall['One choice loses'], arms['One choice loses'], arms['V*']], ['0', '5.5 ✕', '12,346']);
    const facts = await Promise.all(['V*', 'Final gap', 'Gap closed'].map((name) => fact(page, name).textContent()));
    assert.deepEqual(facts, ['12,346', '55', '0.0%']);
    assert.deepEqual(column(await tableOf(page, 'Runs'), 'Gap closed'), ['0.0%']);
    await show('/jobs');
    const [listed] = await tableOf(page, 'jobs');
    assert.deepEqual([listed['V*'], listed['Mean gap'], listed['Gap closed']], ['12,346', '55', '0.0%']);

    // Each choice loses half of ε = 0.01, and all of them together five times ε.
    const close = await armsOf(1, 0.99);
    for (const [epsilon, tone, verdict] of [[0.01, 'bad', '1 wrong state.'], [0.06, 'good', '0 wrong states.']]) {
        await show(`/jobs/${(await finished('jobs', { ...idle, mdp: close.id, epsilon })).id}`);
        await page.locator(`.${tone}`, { hasText: verdict }).waitFor();
    }
    assert.deepEqual(errors, []);
});

test('a clone keeps an ε that was given, and not one that was worked out', async (t) => {
    const small = await armsOf(0.003, 0.001);
    const { page, show } = await inKeptTab(t, '/compare');
    for (const [epsilon, shown, cloned] of [[undefined, '1.00e-4', ''], [0.01, '0.01', '0.01']]) {
        await show(`/jobs/${(await finished('jobs', { ...idle, mdp: small.id, epsilon })).id}`);
        assert.equal(await fact(page, 'ε').textContent(), shown);
        await page.getByRole('link', { name: 'Clone' }).click();
        assert.equal(await input(page, 'epsilon').inputValue(), cloned);
    }
});

test('a queued job says what it waits for, and has no ε yet', async (t) => {
    const { id, jobs } = await daemon.call('POST', '/experiments', { jobs: Array(20).fill(endless) });
    const { page, errors, show } = await inKeptTab(t, `/jobs/${jobs.at(-1)}`);
    await page.getByText("It waits for its owner's earlier jobs to end.").waitFor();
    assert.equal(await fact(page, 'ε').textContent(), '–');
    await show(`/experiments/${id}`);
    const last = (await tableOf(page, 'Comparison')).at(-1);
    assert.deepEqual([last['Ends within ε'], last['Gap closed'], last.ε], ['–', '–', '–']);
    await daemon.call('POST', `/experiments/${id}/cancel`);
    assert.deepEqual(errors, []);
});

test('the headline gap moves while a resumed job runs, and is called a mean where it is one', async (t) => {
    const { id } = await daemon.call('POST', '/jobs', endless);
    const { page, show } = await inKeptTab(t, `/jobs/${id}`);
    const headline = fact(page, 'Gap so far');
    await headline.filter({ hasText: /\d/ }).waitFor();
    await button(page, 'Pause').click();
    await state(page, 'paused');
    const paused = Number((await daemon.call('GET', `/jobs/${id}`)).gap.toPrecision(4));
    await headline.getByText(String(paused), { exact: true }).waitFor();
    await button(page, 'Resume').click();
    await headline.getByText(String(paused), { exact: true }).waitFor({ state: 'detached' });
    assert.ok(Number(await headline.textContent()) < paused);
    await daemon.call('POST', `/jobs/${id}/cancel`);

    const job = await finished('jobs', sampled);
    await show(`/jobs/${job.id}`);
    assert.equal(await fact(page, 'Mean final gap').textContent(), String(Number(job.gap.toPrecision(4))));
    await page.getByRole('img', { name: /^median gap by interactions/ }).waitFor();
});

test('labels and the heat map name what was swept, and a baseline counts only on its own problem', async (t) => {
    const sweep = { 'stop.interactions': [2000, 20_000, 200_000], gamma: [0.8, 0.9] };
    const { id, jobs } = await finished('experiments', { base: sampled, sweep });
    const { page, errors, show } = await inKeptTab(t, `/experiments/${id}`);
    const rows = await tableOf(page, 'Comparison');
    for (const [i, budget] of ['2,000', '20,000', '200,000'].entries()) {
        assert.equal(rows[2 * i].Job, `${jobs[2 * i]} · Discount γ = 0.8, Budget of interactions = ${budget}`);
    }
    assert.equal((await heatCells(page)).length, 6);
    assert.equal(await field(page, 'Colour by').inputValue(), 'share of the gap closed');
    assert.deepEqual(column(rows, 'Beats baseline').slice(0, 2), ['baseline', 'baseline']);
    assert.match(rows[5]['Beats baseline'], new RegExp(`% job ${jobs[1]}$`));

    await show(`/experiments/${id}?metric=gap_max&baseline=${jobs[4]}`);
    await page.getByRole('columnheader', { name: 'Mean final gap in the worst state' }).waitFor();
    const path = `experiments/${id}/comparison?format=csv&metric=gap_max&baseline=${jobs[4]}`;
    const asked = await page.request.get(`${daemon.url}api/v1/${path}`);
    assert.equal(String(await download(page, 'comparison.csv')), await asked.text());

    const other = await finished('jobs', { ...idle, mdp: twoArms.id });
    await show(`/compare?jobs=${jobs[0]},${other.id}`);
    await page.getByRole('link', { name: `${other.id} · ` }).waitFor();
    assert.deepEqual(column(await tableOf(page, 'Comparison'), 'Beats baseline'), ['baseline', 'none']);
    assert.deepEqual(errors, []);
});

test('labels name a discount that differs, even if the methods tell the jobs apart', async (t) => {
    const jobs = [['dynpg', 0.9], ['pg', 0.5]].map(([algorithm, gamma]) => ({ mdp: twoArms.id, algorithm, gamma }));
    const { page } = await inKeptTab(t, `/experiments/${(await finished('experiments', { jobs })).id}`);
    const labels = column(await tableOf(page, 'Comparison'), 'Job').map((text) => text.split(' · ')[1]);
    assert.deepEqual(labels, ['DynPG, Discount γ = 0.9', 'Vanilla PG, Discount γ = 0.5']);
});

test('a comparison leads with the returned policies, and says what the runs used and why they ended', async (t) => {
    const committal = await daemon.call('POST', '/mdps', { generator: 'committal', gamma: 0.99 });
    const base = { ...sampled, mdp: committal.id, epsilon: 0.01, seeds: 50, stop: { interactions: 1200 } };
    const schedule = { kind: 'horizon', step_size: 2, steps: 45 };
    const trace = { every: 10, policy: 'current' };
    const stuck = { mdp: committal.id, algorithm: 'dynpg', schedule: { kind: 'constant', step_size: 1, steps: 1 } };
    const specs = [{ ...base, schedule, trace }, { ...stuck, update: 'natural', stop: { converged: true } }];
    const { id } = await finished('experiments', { jobs: specs });
    const [row] = (await daemon.call('GET', `/experiments/${id}/comparison`)).jobs;
    assert.ok(row.within < row.reached);
    const { page } = await inKeptTab(t, `/experiments/${id}`);
    const rows = await tableOf(page, 'Comparison');
    assert.deepEqual(Object.entries(rows[0]).filter(([title]) => / ε$/.test(title)).slice(0, 2), [
        ['Ends within ε', `${row.within} of 50`],
        ['Ever reached ε', `${row.reached} of 50`],
    ]);
    const used = Math.round(row.interactions_used).toLocaleString('en');
    assert.deepEqual(column(rows, 'Median interactions used'), [used, '–']);
    assert.deepEqual(column(rows, 'State, and why runs ended'), ['succeeded interactions ×50', 'succeeded stalled']);
    assert.equal(rows[1]['Update rule'], 'natural');
});

test('a heat map colours only finished jobs, the best brightest, on a log scale that has room for 0', async (t) => {
    const base = { mdp: twoArms.id, algorithm: 'pg' };
    const jobs = [1e-9, 1e-2, 1e9].flatMap((size) =>
        [{ steps: 100 }, size > 1e-9 ? { steps: 1000 } : { steps: 1e12 }].map((stop) =>
            ({ ...base, schedule: { kind: 'constant', step_size: size }, stop })));
    const experiment = await daemon.call('POST', '/experiments', { jobs });
    for (const job of experiment.jobs.toSpliced(1, 1)) await daemon.call('GET', `/jobs/${job}?wait=250`);
    await daemon.call('POST', `/jobs/${experiment.jobs[1]}/cancel`);
    const { page, show } = await inKeptTab(t, `/experiments/${experiment.id}`);
    await page.getByText(/mean final gap, log scale\s*worse 55\s*0 better/).waitFor();
    const cells = await heatCells(page);
    const fills = (pattern) => cells.filter(({ text }) => pattern.test(text)).map(({ fill }) => fill);
    assert.deepEqual([/cancelled/, /^55 /, /^0 closed 100\.0%/].map(fills), [[''], [DARKEST], [BRIGHTEST, BRIGHTEST]]);
    assert.equal(new Set(cells.map(({ fill }) => fill)).size, 5);

    const sweep = { algorithm: ['dynpg', 'value_iteration'], epsilon: [50, 1] };
    const mixed = await finished('experiments', { base: { ...sampled, mdp: twoArms.id }, sweep });
    await show(`/experiments/${mixed.id}?score=median interactions to ε`);
    await page.getByText('not sampled').first().waitFor();
    const exact = { text: '– not sampled', fill: '' };
    assert.deepEqual((await heatCells(page)).slice(2), [exact, exact]);
});

test('warnings are shown before a job runs, on its page, and in sweeps and comparisons', async (t) => {
    const spec = { mdp: grid.id, algorithm: 'dynpg', train_from: 'initial' };
    const [warning] = (await daemon.call('POST', '/jobs?dry_run=true', spec)).warnings;
    const { page, show } = await inKeptTab(t, `/new?${new URLSearchParams(spec)}`);
    const warns = (text) => page.getByRole('region', { name: 'Warnings' }).getByText(text).waitFor();
    await warns(warning);
    await button(page, 'Run 1 job').click();
    await state(page, 'succeeded');
    await warns(warning);

    await show(`/new?mdp=${grid.id}&sweep.train_from=uniform,initial`);
    await warns(`1 of 2 jobs: ${warning}`);
    await button(page, 'Run 2 jobs').click();
    await page.waitForURL(/experiments\/\d+$/);
    const { jobs } = await daemon.call('GET', page.url().split('#')[1]);
    await warns(`Job ${jobs[1]}: ${warning}`);
});

test('a reproduction says how each job came out, by name', async (t) => {
    const jobs = ['kept', 'extended', 'removed'].map((name) => ({ ...idle, mdp: grid.id, name }));
    const original = await finished('experiments', { jobs });
    const repeat = await daemon.call('POST', `/experiments/${original.id}/reproduce`);
    const { page, errors } = await inKeptTab(t, `/experiments/${repeat.id}`);
    await page.getByText('The results agree bit for bit, in 3 jobs.').waitFor();
    await daemon.call('POST', `/jobs/${original.jobs[1]}/extend`, { stop: { steps: 2 } });
    await daemon.call('GET', `/jobs/${original.jobs[1]}?wait=250`);
    assert.deepEqual(errors, []);
    await daemon.call('DELETE', `/jobs/${repeat.jobs[2]}`);
    await page.getByText('Of 3 jobs: 1 same bits, 2 not compared.').waitFor();
    const rows = await tableOf(page, 'Agreement');
    assert.deepEqual(rows.map(({ Job }) => /[a-z]+/.exec(Job)[0]), ['kept', 'extended', 'removed']);
    assert.match(column(rows, 'Outcome').join('\n'), /^same bits\nnot compared .*extended.*\nnot compared .*deleted/);
});

test('an experiment opens with the view that was kept, unless the address has another', async (t) => {
    const { id } = await finished('experiments', { jobs: [sampled] });
    const { page, show } = await inKeptTab(t, `/experiments/${id}`);
    await field(page, 'Show').selectOption('mean');
    await field(page, 'Over').selectOption('epochs');
    await button(page, 'Keep this view').click();
    await button(page, 'Keep this view').waitFor({ state: 'detached' });
    await show(`/experiments/${id}?measure=median`);
    await page.getByRole('img', { name: /^median gap by epochs/ }).waitFor();
    await show(`/experiments/${id}`);
    await page.getByRole('img', { name: /^mean gap by epochs/ }).waitFor();

    // Like Figure 2, these follow the policy in training, whose gap jumps at every epoch.
    const viewless = await finished('experiments', { jobs: [{ ...sampled, trace: { policy: 'current' } }] });
    await show(`/experiments/${viewless.id}`);
    await page.getByRole('img', { name: /^share of seeds that reached ε/ }).waitFor();
});

test("the upload form says that its discount replaces the file's, and the model's remarks follow", async (t) => {
    const { page } = await inKeptTab(t, '/');
    await page.getByText('Discount, start and grid').click();
    await page.getByText("In place of the file's. Leave").waitFor();
    await input(page, 'gamma').fill('7');
    const model = 'discount: 0.9\nvalues: cost\nstates: 1\nactions: 1\nT: * identity\nR: * : * : * 1\n';
    const file = { name: 'costs.mdp', mimeType: 'text/plain', buffer: Buffer.from(model) };
    await page.getByLabel('Drop an MDP file').setInputFiles(file);
    await problemAt(page, 'gamma').waitFor();
    await input(page, 'gamma').fill('0.5');
    await button(page, 'Send again').click();
    const shown = page.getByRole('region', { name: 'Remarks on this model' }).locator('p');
    await shown.getByText('The file gives costs').waitFor();
    const { remarks, gamma } = await daemon.call('GET', page.url().split('#')[1]);
    assert.deepEqual([await shown.allTextContents(), gamma], [remarks, 0.5]);
});

test("a problem is shown beside the field that it names, in a sweep and in a generator's form", async (t) => {
    const { page, show } = await inKeptTab(t, `/new?mdp=${grid.id}&sweep.gamma=0.5,7`);
    await problemAt(page, 'sweep.gamma').waitFor();
    await show('/mdps?generator=garnet');
    await input(page, 'states').fill('-1');
    await button(page, 'Generate').click();
    await problemAt(page, 'states').waitFor();
});

test('a heat map does not rank gaps that are only rounding', async (t) => {
    const lock = await daemon.call('POST', '/mdps', { generator: 'combination_lock', params: { states: 120 }, gamma: 0.7 });
    const sweep = await finished('experiments', {
        base: { mdp: lock.id },
        sweep: { algorithm: ['dynpg', 'pg'], 'stop.steps': [3, 3000] },
    });
    const { jobs } = await daemon.call('GET', `/experiments/${sweep.id}/comparison`);
    assert.ok(new Set(jobs.map((row) => row.gap.mean)).size > 1);
    const { page } = await inKeptTab(t, `/experiments/${sweep.id}`);
    await page.locator('.heat-cell').nth(3).waitFor();
    assert.equal(new Set((await heatCells(page)).map((cell) => cell.fill)).size, 1);
});
