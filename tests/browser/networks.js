// Maps over observations, and jobs with a network.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { button, download, fact, field, input, seriousFindings, startDashboard, submitted, tableOf, tick } from './harness.js';

const { daemon, finished, inKeptTab } = await startDashboard(after);

const pole = await daemon.call('POST', '/mdps', { generator: 'cart_pole', params: { bins: [3, 3, 5, 4] }, gamma: 0.9 });
const short = (x) => x.toLocaleString('en', { maximumSignificantDigits: 4 });
const figure = (page, title) => page.getByRole('figure', { name: title, exact: true });
const reads = (page, title, text) => figure(page, title).locator('figcaption b').getByText(text, { exact: true }).waitFor();

// Shares of the map's width from its left, and of its height from its top.
async function pointAt(page, title, across, down) {
    const canvas = figure(page, title).locator('canvas');
    const { width, height } = await canvas.boundingBox();
    await canvas.hover({ position: { x: across * width, y: down * height } });
}

const colourAt = (page, title, across, down) =>
    figure(page, title).locator('canvas').evaluate((canvas, [x, y]) => {
        const [red, green, blue, opacity] = canvas.getContext('2d').getImageData(x * canvas.width, y * canvas.height, 1, 1).data;
        return opacity ? `rgb(${red}, ${green}, ${blue})` : null;
    }, [across, down]);

test('a generated car is drawn with its velocity upwards, in the colours of its key', async (t) => {
    const { page, errors } = await inKeptTab(t, '/mdps?generator=mountain_car');
    await input(page, 'bins').fill('7, 5');
    await button(page, 'Generate').click();
    await page.getByRole('img', { name: 'V* by position and velocity' }).waitFor();
    await button(page, 'model.npz').waitFor();
    assert.equal(await button(page, 'model.csv').count(), 0);
    const path = page.url().split('#')[1];
    const { values, greedy } = await daemon.call('GET', `${path}/solution`);
    const { observations } = await daemon.call('GET', `${path}/observations`);
    // The cell at the left of the top, and the one below it.
    const state = observations.findIndex(([position, velocity]) => position === -1.2 && velocity === 0.07);
    await pointAt(page, 'V*', 0.05, 0.05);
    await reads(page, 'V*', short(values[state]));
    await reads(page, 'Optimal action', String(greedy[state]));
    await page.getByText('position -1.35 to -1.05, velocity 0.0525 to 0.0875: 1 state').waitFor();
    const swatch = figure(page, 'Optimal action').locator('li', { hasText: String(greedy[state]) }).locator('i');
    assert.equal(await colourAt(page, 'Optimal action', 0.05, 0.05), await swatch.evaluate((i) => i.style.background));
    await figure(page, 'V*').locator('canvas').press('ArrowDown');
    await reads(page, 'V*', short(values[state - 1]));
    assert.deepEqual(errors, []);
});

test("a job's maps follow the chosen dimensions, the slice and the epoch", async (t) => {
    const { id } = await finished('jobs', { mdp: pole.id, algorithm: 'dynpg', keep_policies: true, stop: { epochs: 4 } });
    const { page, errors } = await inKeptTab(t, `/jobs/${id}`);
    async function expect(question) {
        const { value, loss } = await daemon.call('GET', `/jobs/${id}/map?${question}`);
        await pointAt(page, 'Value', 0.5, 0.4);
        const [row, column] = [Math.floor(0.6 * value.length), Math.floor(0.5 * value[0].length)];
        await reads(page, 'Value', short(value[row][column]));
        return loss[row][column];
    }
    await reads(page, 'Loss, V* − value', short(await expect('x=2&y=3')));
    assert.deepEqual(await seriousFindings(page), []);

    await button(page, 'Move the slice').click();
    await page.getByRole('slider', { name: /^position/ }).press('End');
    const at = new URLSearchParams(page.url().split('?')[1]).get('at');
    const { observations } = await daemon.call('GET', `/mdps/${pole.id}/observations`);
    assert.deepEqual(observations[at].slice(0, 2), [2.4, 0]);
    await expect(`x=2&y=3&at=${at}`);

    await field(page, 'Other dimensions').selectOption('mean');
    await field(page, 'x axis').selectOption('angular_velocity');
    await page.getByRole('img', { name: 'Value by angular_velocity and angle', exact: true }).waitFor();
    await field(page, 'x axis').selectOption('position');
    await page.getByRole('slider', { name: /^Epoch/ }).press('Home');
    await expect('x=0&y=2&at=mean&epoch=0');
    await page.getByText(': 12 states').waitFor();
    assert.deepEqual(errors, []);
});

test('a grid has one picture: its own while it is small, and else maps with rows downwards', async (t) => {
    const small = await daemon.call('POST', '/mdps', { generator: 'gridworld', params: { map: 'S.G' } });
    const job = await finished('jobs', { mdp: small.id, algorithm: 'pg', stop: { steps: 1 } });
    const { page, show } = await inKeptTab(t, `/jobs/${job.id}`);
    const start = page.getByRole('img', { name: 'The loss against the optimum' }).locator('title').first();
    assert.equal(await start.textContent(), `state 0, loss ${short(job.gap)}`);
    assert.equal(await page.locator('.cell-map').count(), 0);

    const map = ['#S', ...Array(49).fill('..'), '.G'].map((row) => row.padEnd(51, '.')).join('\n');
    await show(`/mdps/${(await daemon.call('POST', '/mdps', { generator: 'gridworld', params: { map }, gamma: 0.5 })).id}`);
    await pointAt(page, 'V*', 0.01, 0.01);
    await page.getByText('column 0, row 0: 1 state').waitFor();
    await reads(page, 'V*', 'terminal');
    assert.equal(await colourAt(page, 'V*', 0.01, 0.01), null);
    await page.getByRole('heading', { name: 'States' }).waitFor();
    assert.equal(await page.locator('.drawing').count(), 0);
});

test('one tick gives a network, which lists and legends name, and whose weights can be saved and cloned', async (t) => {
    const table = await finished('jobs', { mdp: pole.id, algorithm: 'pg', stop: { steps: 2 } });
    const { page, errors, show } = await inKeptTab(t, `/new?mdp=${pole.id}&algorithm=pg&stop.steps=2&network.hidden=3`);
    const network = tick(page, 'Train a neural network');
    await network.uncheck();
    await input(page, 'network.hidden').waitFor({ state: 'detached' });
    await network.check();
    await page.getByText('Sizes and activation').click();
    await input(page, 'network.hidden').fill('16, 8');
    await input(page, 'network.activation').selectOption('relu');
    const { id, spec } = await submitted(page, daemon);
    assert.deepEqual(spec.network, { hidden: [16, 8], activation: 'relu' });
    await daemon.call('GET', `/jobs/${id}?wait=250`);
    assert.equal(await fact(page, 'Method').textContent(), 'Vanilla PG, exact, network 16×8 relu');
    const weights = JSON.parse(await download(page, 'weights.json'));
    assert.deepEqual(weights.layers.map(({ bias }) => bias.length), [16, 8, 2]);
    assert.match((await download(page, 'weights.npz')).toString('latin1'), /^PK.*bias_2\.npy/s);

    await show(`/compare?jobs=${table.id},${id}`);
    await page.getByRole('img', { name: /: no network ends at .*; network 16×8 relu ends at/ }).waitFor();
    await show('/jobs');
    assert.equal((await tableOf(page, 'jobs'))[0].Method, 'Vanilla PG, exact, network 16×8 relu');

    const resumed = await finished('jobs', { mdp: pole.id, algorithm: 'pg', network: {}, init: { weights }, stop: { steps: 1 } });
    await show(`/jobs/${resumed.id}`);
    await page.getByRole('link', { name: 'Clone' }).click();
    assert.equal(await input(page, 'init.weights').inputValue(), `as in job ${resumed.id}`);
    assert.deepEqual((await submitted(page, daemon)).spec.init, resumed.spec.init);
    assert.deepEqual(errors, []);
});
