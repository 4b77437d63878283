// The form's fields for each method, what the methods trace, and a discount of 1.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { download, fact, field, input, problemAt, startDashboard, submitted, tableOf, tick } from './harness.js';

const { daemon, finished, inKeptTab } = await startDashboard(after);

const garnet = await daemon.call('POST', '/mdps', { generator: 'garnet', params: { states: 4, actions: 2, branches: 2 } });
// Waiting costs 1 and leaving 3, so with up to two steps to go it is best to wait, and without a limit to leave.
const room = await daemon.call('POST', '/mdps', {
    gamma: 1,
    states: ['room'],
    transitions: [['room', 'wait', 'room', 1, -1], ['room', 'leave', null, 1, -3]],
});
const NO_VALUE = 'no value: it does not end';

async function switchMethod(page, from, to) {
    await tick(page, to).check();
    await tick(page, from).uncheck();
}

const offered = (page) => page.locator('.field > [name]').evaluateAll((all) => all.map(({ name }) => name));

test('the form offers the fields that apply, also while one is missing, and takes a list', async (t) => {
    const { page } = await inKeptTab(t, `/new?mdp=${garnet.id}&stop.steps=3`);
    const own = ['warm_start', 'clip', 'optimizer.beta1', 'exploration', 'episode_length'];
    const expect = async (wanted) => {
        for (const name of wanted) await input(page, name).waitFor({ state: 'attached' });
        for (const name of own.filter((each) => !wanted.includes(each))) await input(page, name).waitFor({ state: 'detached' });
        assert.deepEqual((await offered(page)).filter((name) => own.includes(name)).sort(), wanted);
    };
    await expect(['warm_start']);
    await tick(page, 'Q-learning').check();
    await input(page, 'gradient').selectOption('exact');
    await expect(['exploration', 'warm_start']);
    await input(page, 'gradient').selectOption('');
    await switchMethod(page, 'DynPG', 'PPO');
    await tick(page, 'Q-learning').uncheck();
    await expect(['clip', 'optimizer.beta1']);

    await page.getByText('Step sizes and optimiser').click();
    await input(page, 'schedule.kind').selectOption('power');
    await input(page, 'schedule.step_size').fill('7');
    await input(page, 'schedule.kind').selectOption('list');
    await input(page, 'schedule.step_sizes').fill('2, .5');
    await page.getByText(/do not apply here: Step size/).waitFor();
    assert.deepEqual((await submitted(page, daemon)).spec.schedule, { kind: 'list', step_sizes: [2, 0.5] });
});

test("a clone has the same spec, and takes another algorithm without the first one's fields", async (t) => {
    const job = await finished('jobs', { mdp: garnet.id, algorithm: 'ppo', clip: 0.3, stop: { interactions: 500 } });
    const { page, errors, show } = await inKeptTab(t, `/jobs/${job.id}`);
    await page.getByRole('link', { name: 'Clone' }).click();
    const { id } = await submitted(page, daemon);
    assert.deepEqual((await daemon.call('GET', `/jobs/${id}?wait=250`)).spec, job.spec);
    await show(`/jobs/${job.id}`);
    await page.getByRole('link', { name: 'Clone' }).click();
    await switchMethod(page, 'PPO', 'Q-learning');
    await page.getByText(/do not apply here: Clip/).waitFor();
    assert.equal((await submitted(page, daemon)).spec.algorithm, 'q_learning');
    await page.getByRole('heading', { name: 'Policy', exact: true }).waitFor();
    assert.deepEqual(await field(page, 'Over').locator('option').allTextContents(), ['steps', 'interactions', 'seconds']);
    assert.deepEqual(errors, []);
});

test('every algorithm has a colour of its own', async (t) => {
    const algorithm = (await daemon.call('GET', '/server')).algorithms.map(({ name }) => name);
    const { id } = await finished('experiments', { base: { mdp: garnet.id, stop: { steps: 2 } }, sweep: { algorithm } });
    const { page } = await inKeptTab(t, `/experiments/${id}`);
    const keys = page.locator('.legend path');
    await keys.first().waitFor({ state: 'attached' });
    const colours = await keys.evaluateAll((paths) => paths.map((path) => path.getAttribute('stroke')));
    assert.equal(new Set(colours).size, algorithm.length);
});

test('diagnostics are drawn by decades, and weights can be saved', async (t) => {
    const trace = { gradient_norm: true, regularised_gap: true };
    const spec = { mdp: garnet.id, algorithm: 'npg', entropy: 0.1, features: 'one_hot', stop: { steps: 30 }, trace };
    const { id } = await finished('jobs', spec);
    const { page, errors } = await inKeptTab(t, `/jobs/${id}`);
    const traced = await daemon.call('GET', `/jobs/${id}/trace`);
    for (const [title, name] of [['Gradient', 'gradient_norm'], ['Gap to the regularised optimum', 'regularised_gap']]) {
        const csv = String(await download(page, `Download ${title} as CSV`));
        assert.equal(Number(csv.split('\n')[1].split(',')[2]), traced[name][0]);
        assert.match(String(await download(page, `Download ${title} as SVG`)), /text-anchor="end">10<tspan[^>]*>−\d+</);
    }
    assert.deepEqual(JSON.parse(await download(page, 'weights.json')), await daemon.call('GET', `/jobs/${id}/weights`));
    assert.deepEqual(errors, []);
});

test("PG's policy for a horizon is shown by time", async (t) => {
    const { id } = await finished('jobs', { mdp: room.id, algorithm: 'pg', horizon: 5, stop: { steps: 3 } });
    const { sequence } = await daemon.call('GET', `/jobs/${id}/policy`);
    const { page, errors } = await inKeptTab(t, `/jobs/${id}`);
    for (const [key, time, best] of [['Home', 0, 'leave'], ['End', 4, 'wait']]) {
        await page.getByRole('slider').press(key);
        await page.getByText(`${time}, with ${5 - time} step`).waitFor();
        await page.getByText(`wait: ${sequence[time][0][0].toFixed(2)}`).waitFor();
        await page.getByRole('cell', { name: best, exact: true }).waitFor();
    }
    assert.deepEqual(errors, []);
});

test('a policy that does not end is a gap in its curve, and has no value in any table', async (t) => {
    const base = { mdp: room.id, algorithm: 'value_iteration', keep_policies: true, trace: { every: 1 } };
    const { id, jobs } = await finished('experiments', { base, sweep: { 'stop.epochs': [2, 9] } });
    const { page, errors, show } = await inKeptTab(t, `/jobs/${jobs[0]}`);
    await page.getByRole('img', { name: /^gap by steps: from the start ends at no value/ }).waitFor();
    await page.locator('.bad', { hasText: '1 wrong state.' }).waitFor();
    assert.equal(await fact(page, 'Final gap').textContent(), NO_VALUE);
    assert.equal((await tableOf(page, 'Policy'))[0].Value, NO_VALUE);
    assert.equal((await tableOf(page, 'Runs'))[0].Value, NO_VALUE);
    await page.getByText('divide by 1 − γ').waitFor();
    assert.equal(await page.getByText('overall bound').count(), 0);

    // The uniform policy ends, the next ones wait, and the last ones leave.
    await show(`/jobs/${jobs[1]}`);
    await page.getByText('0 wrong states').waitFor();
    assert.equal(String(await download(page, 'Download Value as SVG')).match(/<polyline/g).length, 2);
    assert.match(String(await download(page, 'Download Value as CSV')), /",0,-4,,\n"from the start",1,,,\n/);

    await show(`/experiments/${id}`);
    await page.getByRole('img', { name: /epochs = 2 ends at no value; .*epochs = 9 ends at 0$/ }).waitFor();
    assert.deepEqual((await tableOf(page, 'Comparison')).map((row) => row['Mean final gap']), [NO_VALUE, '0']);
    await show('/jobs');
    assert.equal((await tableOf(page, 'jobs'))[1]['Mean gap'], NO_VALUE);
    assert.deepEqual(errors, []);
});

test('a discount of 1 is solved where episodes end, and else refused with the reason', async (t) => {
    const { page, show } = await inKeptTab(t, `/mdps/${room.id}`);
    await page.getByRole('row', { name: 'room -3 leave' }).waitFor();
    const loop = await daemon.call('POST', '/mdps', { gamma: 1, states: ['loop'], transitions: [['loop', 'on', 'loop', 1, 1]] });
    await show(`/mdps/${loop.id}`);
    await page.getByRole('alert').getByText(/"loop".*horizon/).waitFor();
    await page.getByRole('link', { name: 'Train on it' }).click();
    await problemAt(page, 'gamma').getByText(/"loop".*horizon/).waitFor();
});
