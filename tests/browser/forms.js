// The forms and the ways in, where they could be dead ends.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { arrivedAt, button, fact, field, focused, input, problemAt, seriousFindings, startDashboard, submitted, tableOf,
    tick } from './harness.js';

const { daemon, finished, visit, inKeptTab } = await startDashboard(after);

const oldest = await daemon.call('POST', '/mdps', { generator: 'chain', name: 'the oldest' });

const chooser = (page) => page.getByLabel('Drop an MDP file');
const fileOf = (name, contents) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(contents) });
const loop = (reward) => `state,action,next,reward\na,stay,a,${reward}\n`;

async function bundleOf(name) {
    const { id } = await finished('experiments', { name, jobs: [{ mdp: oldest.id, algorithm: 'dynpg' }] });
    const answer = await fetch(`${daemon.url}api/v1/experiments/${id}/bundle`, { headers: { Authorization: `Bearer ${daemon.token}` } });
    return fileOf('results.npz', await answer.arrayBuffer());
}

test('any model can be found, and several models and methods become one experiment', async (t) => {
    const newer = [];
    for (let states = 2; states < 10; states++) newer.push(await daemon.call('POST', '/mdps', { generator: 'forest', params: { states } }));
    const { page } = await inKeptTab(t, '/new?stop.steps=2');
    await field(page, 'Find a model').fill('oldest');
    await page.getByRole('checkbox', { name: 'the oldest' }).check();
    await tick(page, 'DynPG').uncheck();
    await button(page, 'Run').click();
    await page.getByRole('alert').getByText('Tick at least one method.').waitFor();
    for (const method of ['NPG', 'PSDP']) await tick(page, method).check();
    await button(page, 'Run 4 jobs').click();
    const { id } = await arrivedAt(page, daemon, 'experiments');
    const { jobs } = await daemon.call('GET', `/experiments/${id}/jobs?sort=created`);
    assert.deepEqual(jobs.map(({ spec }) => [spec.mdp, spec.algorithm]),
        [newer.at(-1).id, oldest.id].flatMap((mdp) => [[mdp, 'npg'], [mdp, 'psdp']]));
});

test("a mistake in one method's range or in a generator's values is shown there, and all fits a phone", async (t) => {
    const ranges = 'sweep.pg:schedule.step_size=log:0.1:1:2&sweep.npg:schedule.step_size=log:0:1:2';
    const { page } = await inKeptTab(t, `/new?generator=chain&algorithm=pg,npg&stop.steps=2&${ranges}`);
    await problemAt(page, 'sweep.npg:schedule.step_size').waitFor();
    await input(page, 'sweep.npg:schedule.step_size').first().fill('0.5');
    await input(page, 'mdp.params.states').fill('3, -4');
    await problemAt(page, 'mdp.params.states').getByText('not -4').waitFor();
    await input(page, 'mdp.params.states').fill('3, 4');
    await button(page, 'Run 12 jobs').waitFor();

    const size = page.viewportSize();
    t.after(() => page.setViewportSize(size));
    await page.setViewportSize({ width: 340, height: 700 });
    for (const group of await page.locator('.stack summary').all()) await group.click();
    assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= 340);
    assert.deepEqual((await page.locator('form').innerText()).match(/.*(\b(mdp|gamma|curl)\b|(?<!["\w])[a-z]{2,}[._][a-z]{2}).*/g), null);
    assert.deepEqual(await seriousFindings(page), []);
});

test('the usual ranges are accepted for every method, exact, sampled and with a network, and take less than an hour', async (t) => {
    const { algorithms } = await daemon.call('GET', '/server');
    const { page, show } = await inKeptTab(t, '/compare');
    const small = await daemon.call('POST', '/mdps', { generator: 'chain', params: { states: 3 }, gamma: 0.5 });
    let asked;
    page.on('request', (request) => request.url().includes('dry_run') && (asked = request));
    for (const more of ['gradient=exact', 'gradient=sampled', 'network={}']) {
        await show('/compare');
        await show(`/new?mdp=${small.id}&algorithm=${algorithms.map(({ name }) => name)}&${more}`);
        if (more.startsWith('network')) {
            await page.locator('.card', { has: tick(page, 'PSDP') }).getByRole('alert').getByText('For PSDP:').waitFor();
            await tick(page, 'PSDP').uncheck();
        }
        await page.locator('button', { hasText: 'Tune the step sizes' }).click();
        await page.locator('button', { hasText: /^Run ([4-9]|1\d)\d jobs$/ }).waitFor();
        assert.match(await fact(page, 'Time').textContent(), / (s|min)$/);
        assert.ok(Object.values(asked.postDataJSON().base.stop)[0] <= 100_000);
    }
    const { methods } = asked.postDataJSON();
    const kinds = (method) => methods.filter(({ base }) => base.algorithm === method).map(({ base }) => base.schedule?.kind ?? 'auto');
    assert.deepEqual(['ppo', 'npg'].map(kinds), [['auto', 'auto'], ['constant', 'auto']]);
});

test('tuning cannot lose to the defaults', async (t) => {
    const { page, show } = await inKeptTab(t, '/compare');
    for (const more of ['', '&network={}&gradient=exact']) {
        await show(`/new?mdp=${oldest.id}&algorithm=pg&stop.steps=5&sweep.pg:schedule.step_size=1e-9,1e-8${more}`);
        await button(page, 'Run 3 jobs').click();
        await page.getByRole('cell', { name: 'defaults', exact: true }).waitFor();
    }
});

test('a clone keeps name, tags and priority, and none of the defaults that an imported job seems to have been given', async (t) => {
    const labels = { name: 'first try', tags: ['lr=0.1,0.2', 'paper'], priority: 3 };
    const job = await finished('jobs', { mdp: oldest.id, algorithm: 'pg', stop: { steps: 2 }, ...labels });
    const { page, show } = await inKeptTab(t, `/jobs/${job.id}`);
    await page.getByRole('link', { name: 'Clone' }).click();
    const { name, tags, priority } = await submitted(page, daemon);
    assert.deepEqual({ name, tags, priority }, labels);

    await show('/experiments');
    await field(page, 'Import a bundle').setInputFiles(await bundleOf('from a colleague'));
    const imported = await arrivedAt(page, daemon, 'experiments');
    await show(`/jobs/${imported.jobs[0]}`);
    await page.getByRole('link', { name: 'Clone' }).click();
    await page.getByText('Details of the methods').click();
    await input(page, 'entropy').fill('0.1');
    await input(page, 'stop.steps').fill('5');
    assert.equal((await submitted(page, daemon)).spec.update, 'natural');
});

test('the upload box takes a bundle, and says of an empty file only that', async (t) => {
    const { page } = await inKeptTab(t, '/');
    await chooser(page).setInputFiles(fileOf('nothing.csv', ''));
    assert.equal(await page.getByRole('alert').textContent(), 'nothing.csv is empty.');
    await chooser(page).setInputFiles(await bundleOf('dropped'));
    await arrivedAt(page, daemon, 'experiments');
    await page.getByRole('heading', { name: 'dropped' }).waitFor();
});

test('a dropped file that is mended on disk is sent again with Enter', async (t) => {
    const { page } = await inKeptTab(t, '/mdps');
    const path = join(daemon.folder, 'dropped.csv');
    writeFileSync(path, loop('x'));
    const { x, y } = await page.getByText('Drop an MDP file').boundingBox();
    const browser = await page.context().newCDPSession(page);
    for (const type of ['dragEnter', 'dragOver', 'drop']) {
        await browser.send('Input.dispatchDragEvent', { type, x, y, data: { items: [], files: [path], dragOperationsMask: 1 } });
    }
    await page.getByRole('alert').getByText('line 2').waitFor();
    writeFileSync(path, loop('125'));
    await page.locator('#field-gamma').fill('0.5');
    await page.keyboard.press('Enter');
    assert.equal((await tableOf(page, 'States'))[0]['V*'], '250');
});

test('an upload that ends after its page was left tells so, and leaves the user where they are', async (t) => {
    const { page } = await inKeptTab(t, '/');
    const held = new Promise((resolve) => page.route('**/api/v1/mdps', resolve, { times: 1 }));
    await chooser(page).setInputFiles(fileOf('slow.json', '{"gamma": 0.5, "states": 1, "transitions": [[0, 0, 0, 1, 2]]}'));
    const route = await held;
    await page.getByRole('link', { name: 'Team' }).click();
    await page.getByText('Tokens and links').first().waitFor();
    await route.continue();
    await page.getByText('slow.json is ready.').waitFor();
    assert.match(page.url(), /#\/team$/);
    await page.getByRole('link', { name: 'Open it.' }).click();
    assert.equal((await tableOf(page, 'States'))[0]['V*'], '4');
    await button(page, 'Dismiss').click();
});

test('a generated MDP is made again with one change, and a mistake in its map stays to be mended', async (t) => {
    const { id } = await daemon.call('POST', '/mdps', { generator: 'gridworld', params: { map: ['S.#', '..G'], slip: 0.1 }, gamma: 0.8 });
    const { page } = await inKeptTab(t, `/mdps/${id}`);
    await page.getByRole('link', { name: 'Generate again' }).click();
    await focused(page, 'map');
    assert.equal(await input(page, 'map').inputValue(), 'S.#\n..G');
    await input(page, 'map').fill('S.?\n..G');
    await input(page, 'slip').press('Enter');
    await problemAt(page, 'map').waitFor();
    await focused(page, 'map');
    assert.deepEqual([await input(page, 'map').inputValue(), await problemAt(page, 'map').getByRole('button').count()], ['S.?\n..G', 0]);
    await input(page, 'map').fill('S.H\n..G');
    await button(page, 'Generate').click();
    const { params, gamma } = await arrivedAt(page, daemon, 'mdps');
    assert.deepEqual([params.map, params.slip, gamma], ['S.H\n..G', 0.1, 0.8]);
});

test('a strange token is not blamed on the server, and a link that is opened keeps the view', async (t) => {
    const { page } = await visit(t, `${daemon.url}#/mdps/${oldest.id}?offset=1`);
    await input(page, 'token').fill(`${daemon.token}…`);
    await page.keyboard.press('Enter');
    await page.getByRole('alert').getByText('The token is not valid').waitFor();
    await page.goto(daemon.link);
    await page.getByRole('heading', { name: 'the oldest' }).waitFor();
    assert.equal(page.url(), `${daemon.url}#/mdps/${oldest.id}?offset=1`);

    await button(page, 'Sign out').click();
    await input(page, 'token').waitFor();
    await page.route('**/api/**', (route) => route.abort());
    await page.goto(daemon.link);
    await page.getByText('The server does not answer').waitFor();
    await page.unroute('**/api/**');
    await page.getByRole('heading', { name: 'the oldest' }).waitFor();
    assert.equal(await page.getByText('The server does not answer').count(), 0);
});

test('an invitation can be pasted into the sign-in box, and accepted with the keyboard', async (t) => {
    const { url } = await daemon.call('POST', '/invitations', { user: 'member-a', role: 'member' });
    const { page } = await visit(t, `${daemon.url}#/mdps/${oldest.id}`);
    await input(page, 'token').fill(` <${url}> `);
    for (const next of ['Accept the invitation', 'Open the dashboard']) {
        await page.keyboard.press('Enter');
        await button(page, next).and(page.locator(':focus')).waitFor();
    }
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'the oldest' }).waitFor();
});
