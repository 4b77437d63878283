// Lists, many jobs at once, and the ways out of what goes wrong on a page of results.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { button, fact, field, startDashboard, state, tableOf } from './harness.js';

const { daemon, finished, inKeptTab, signedIn } = await startDashboard(after);

const grid = await daemon.call('POST', '/mdps', { generator: 'gridworld', params: { map: 'S.\n.G', slip: 0 } });
const quick = { mdp: grid.id, algorithm: 'pg', stop: { steps: 2 } };
const endless = { ...quick, gradient: 'sampled', schedule: { kind: 'constant', step_size: 1e-6 }, stop: { seconds: 600 } };
const many = await finished('experiments', { name: 'many discounts', base: quick, sweep: { gamma: { linear: [0.3, 0.89, 60] } } });

const link = (page, name) => page.getByRole('link', { name, exact: true });
const confirmed = (page, name) => {
    page.once('dialog', (dialog) => dialog.accept());
    return button(page, name).click();
};

test('an offset past the end shows the last page, search finds what is listed, and Back keeps the place', async (t) => {
    const { page, errors, show } = await inKeptTab(t, '/jobs?offset=900');
    await page.getByText('51–60 of 60').waitFor();
    await show('/jobs?offset=-1.5');
    const low = link(page, `${many.jobs[15]} · Vanilla PG`);
    await low.scrollIntoViewIfNeeded();
    const place = await page.evaluate(() => scrollY);
    assert.ok(place > 500);
    await low.click();
    await fact(page, 'Final gap').waitFor();
    await page.goBack();
    await page.waitForFunction((before) => scrollY === before, place);

    await page.getByLabel('Search names').fill(`discounts vanilla #${many.jobs[2]}`);
    await button(page, 'Tick all 1').waitFor();
    assert.deepEqual(errors, []);
});

test('jobs are filtered by their spec, ticked, moved, and deleted at once', async (t) => {
    const { page } = await inKeptTab(t, '/jobs');
    const filter = async (text) => {
        await field(page, 'Filter by the spec').fill(text);
        await page.keyboard.press('Enter');
    };
    await filter('gama>1');
    await page.getByRole('alert').getByText('gama').waitFor();
    await filter('gamma>0.855');
    await button(page, 'Tick all 4').click();
    await button(page, 'Clear filters').click();
    await button(page, `Untick job ${many.jobs[59]}`).click();
    await button(page, 'Move…').click();
    await page.locator('form input:focus').fill('far-sighted');
    await page.keyboard.press('Enter');
    await page.getByText('3 jobs moved into').getByRole('link').click();
    await page.getByRole('heading', { name: 'far-sighted' }).waitFor();
    assert.deepEqual((await daemon.call('GET', page.url().split('#')[1])).jobs, many.jobs.slice(56, 59));

    await link(page, 'Its jobs').click();
    await button(page, 'Tick all 3').click();
    await button(page, 'Untick all').click();
    assert.equal(await page.getByRole('checkbox', { checked: true }).count(), 0);
    await button(page, 'Tick all 3').click();
    await confirmed(page, 'Delete');
    await page.getByText('3 jobs deleted').waitFor();
    assert.equal((await daemon.call('GET', '/jobs')).total, 57);
});

test('a running experiment gives a bundle of what has ended, and its jobs are cancelled at once', async (t) => {
    const { id, jobs: [ended] } = await finished('experiments', { jobs: [quick] });
    const { page, show } = await inKeptTab(t, `/experiments/${id}`);
    await page.getByRole('heading', { name: 'Results' }).waitFor();
    const { added } = await daemon.call('POST', `/experiments/${id}/jobs`, { jobs: [endless, endless] });
    await page.getByRole('link', { name: `${added[1]} · ` }).waitFor();
    const top = async (locator) => (await locator.boundingBox()).y;
    assert.ok((await top(button(page, 'comparison.csv'))) > (await top(page.getByRole('heading', { name: 'Results' }))));

    const [file] = await Promise.all([page.waitForEvent('download'), button(page, 'bundle.npz').click()]);
    assert.equal(file.suggestedFilename(), `experiment-${id}-bundle.npz`);
    await file.saveAs(`${daemon.folder}/bundle.npz`);
    await show(`/jobs?chosen=${[ended, ...added]}`);
    await confirmed(page, 'Cancel');
    await page.getByText('2 jobs cancelled. 1 job had ended already.').waitFor();
    assert.equal((await daemon.call('GET', `/jobs/${added[0]}?wait=60`)).state, 'cancelled');

    await show('/experiments');
    await page.locator('input[type=file]').setInputFiles(`${daemon.folder}/bundle.npz`);
    await page.waitForURL(/experiments\/\d+$/);
    await page.getByText('1 of 1 job ended').waitFor();
});

test('jobs are compared by their tag, and a comparison outlives its baseline and a network cut', async (t) => {
    const { jobs } = await finished('experiments', { base: { ...quick, tags: ['a&b'] }, sweep: { gamma: [0.5, 0.6, 0.7] } });
    const { page } = await signedIn(t, '/jobs');
    await link(page, 'a&b').first().click();
    await link(page, 'Compare the jobs tagged a&b').click();
    assert.equal((await tableOf(page, 'Comparison')).length, 3);

    await page.goto(`${daemon.url}#/compare?jobs=${jobs}&baseline=${jobs[0]}`);
    await daemon.call('DELETE', `/jobs/${jobs[0]}`);
    await page.getByText(`Deleted, and left out: job ${jobs[0]}.`).waitFor();
    assert.equal((await tableOf(page, 'Comparison')).length, 2);

    // The event stream stays open, so nothing tells the page that the cut is over.
    await page.route('**/api/**', (route) => route.abort());
    await button(page, 'comparison.csv').click();
    await field(page, 'Over').selectOption('seconds');
    await page.getByText('The server does not answer').nth(1).waitFor();
    await field(page, 'Gap').selectOption('gap_max');
    await page.unrouteAll();
    await page.getByRole('img', { name: /^median gap in the worst state by seconds/ }).waitFor();
    await page.getByText('is back. Try again').waitFor();
    assert.equal(await page.getByText('does not answer').count(), 0);
});

test('a generated MDP shows its map and ties, is made again with one change, and names the jobs that keep it', async (t) => {
    const { page } = await inKeptTab(t, `/mdps/${grid.id}`);
    assert.equal(await page.locator('.facts pre').textContent(), 'S.\n.G');
    assert.match((await tableOf(page, 'States'))[0]['Optimal action'], /^(right or down|down or right)$/);
    await confirmed(page, 'Delete');
    await page.getByRole('alert').getByRole('link', { name: /^\d+ · Vanilla PG/ }).first().waitFor();

    await link(page, 'Generate again').click();
    await page.getByLabel(/slip/i).fill('0.25');
    await page.keyboard.press('Enter');
    await page.waitForURL(/mdps\/\d+$/);
    assert.deepEqual((await daemon.call('GET', page.url().split('#')[1])).params, { ...grid.params, slip: 0.25 });
});

test('at 1200 pixels the list of jobs fits, also with a network', async (t) => {
    const network = { name: 'a network with a rather long name', tags: ['paper'], gradient: 'sampled', network: { hidden: [16, 16] } };
    await finished('jobs', { ...quick, ...network, algorithm: 'actor_critic', stop: { interactions: 100 } });
    const { page } = await inKeptTab(t, '/jobs');
    const size = page.viewportSize();
    t.after(() => page.setViewportSize(size));
    await page.setViewportSize({ width: 1200, height: 700 });
    const name = await page.locator('td a', { hasText: network.name }).boundingBox();
    assert.ok(name.height < 50);
    assert.equal(await page.locator('.scrolls').evaluate((list) => list.scrollWidth - list.clientWidth), 0);
});

test('a graph tells long labels apart, and draws ties and the end of an episode', async (t) => {
    const states = ['new', 'worn', 'broken'].map((word) => `machine in the ${word} and long state`);
    const [first, second, third] = states;
    const transitions = [[first, 'a', second, 1, 0], [first, 'b', third, 1, 0], [first, 'idle', first, 1, 0],
        [second, 'sell', null, 1, 1], [third, 'scrap', null, 1, 1]];
    const mdp = await daemon.call('POST', '/mdps', { gamma: 0.9, states, transitions });
    const { page } = await inKeptTab(t, `/mdps/${mdp.id}`);
    await page.getByRole('cell', { name: 'a or b' }).waitFor();
    assert.deepEqual(await page.locator('.caption').allTextContents(),
        ['…new and long state', '…worn and long state', '…broken and long state']);
    assert.deepEqual(await page.locator('.edge.optimal title').allTextContents(),
        [`${first} → ${second}: a`, `${first} → ${third}: b`, `${second} → end: sell`, `${third} → end: scrap`]);
});

for (const count of [100, 3000]) {
    test(`the wrong states among ${count} are filtered, and sorted by their loss`, async (t) => {
        const losing = new Map([[40, 1], [count - 1, 3], [70, 2]]);
        const transitions = Array.from({ length: count }, (_, s) => [[s, 0, null, 1, losing.get(s) ?? 0], [s, 1, null, 1, 0]]);
        const mdp = await daemon.call('POST', '/mdps', { gamma: 0.9, states: count, transitions: transitions.flat() });
        const job = await finished('jobs', { ...quick, mdp: mdp.id, epsilon: 0.01, schedule: endless.schedule });
        const { page } = await inKeptTab(t, `/jobs/${job.id}?states=20`);
        await field(page, 'States').selectOption('wrong');
        await field(page, 'Sort by').selectOption('loss');
        await page.locator('[aria-label=Policy] tbody tr:first-child:nth-last-child(3)', { hasText: '1.5 ✕' }).waitFor();
        assert.deepEqual((await tableOf(page, 'Policy')).map((row) => Number(row.State)), [count - 1, 70, 40]);
        await page.getByText('3 wrong states').waitFor();
        await field(page, 'Find a state').fill('nowhere');
        await page.getByText('No state matches').waitFor();
    });
}

test('a seed that the job lacks is named, and a paused job goes on when it is extended', async (t) => {
    const job = await daemon.call('POST', '/jobs', { ...endless, seeds: 2 });
    const { page } = await inKeptTab(t, `/jobs/${job.id}`);
    await field(page, 'Seed').fill('1.5');
    await page.getByText('There is no seed 1.5').waitFor();
    await page.getByRole('img', { name: /^median gap by/ }).waitFor();
    await button(page, 'Pause').click();
    await state(page, 'paused');
    await button(page, 'Extend').click();
    await page.locator('form input:focus').fill('700');
    await page.keyboard.press('Enter');
    await state(page, 'running');
    await page.locator('button:focus', { hasText: 'Extend' }).waitFor();
    assert.equal((await daemon.call('POST', `/jobs/${job.id}/cancel`)).spec.stop.seconds, 700);
});

test('the page of a network that diverged says why, and offers what can still be done', async (t) => {
    const schedule = { kind: 'constant', step_size: 1e60 };
    const job = await finished('jobs', { ...quick, network: { hidden: [4] }, schedule, stop: { steps: 50 } });
    assert.equal(job.state, 'failed');
    const { page } = await inKeptTab(t, `/jobs/${job.id}`);
    await page.getByRole('alert').getByText(job.error).waitFor();
    await page.waitForFunction(() => !document.querySelector('.loading'));
    assert.equal(await page.getByRole('alert').count(), 1);
    assert.doesNotMatch(await page.locator('main').innerText(), /NaN|undefined|null/);
    assert.deepEqual([await link(page, 'Clone').count(), await button(page, 'Extend').count()], [1, 0]);
    await confirmed(page, 'Delete');
    await page.waitForURL(/#\/jobs$/);
});
