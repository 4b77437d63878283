// From a sweep to a paper's table and figures.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { percent } from '../../web/lib/format.js';
import { button, download, field, seriousFindings, startDashboard, tableOf } from './harness.js';

const { daemon, finished, inKeptTab, signedIn } = await startDashboard(after);

const sweep = await finished('experiments', {
    base: { gradient: 'sampled', seeds: 8, schedule: { kind: 'constant', steps: 100 }, stop: { interactions: 3000 } },
    sweep: {
        mdp: [{ generator: 'garnet', params: { states: 10 }, gamma: 0.8, sweep: { seed: [1, 2] } }],
        algorithm: ['dynpg', 'pg'],
        'schedule.step_size': { log: [0.001, 0.1, 3] },
    },
});
const view = `/experiments/${sweep.id}?show=ranking`;
const ranking = await daemon.call('GET', `/experiments/${sweep.id}/ranking`);

const rowsOf = (csv) => String(csv).trim().split('\n').slice(1).map((line) => line.split(','));

test('a share has one decimal, and only all is 100%', () => {
    assert.deepEqual([-1e-9, 0.01256, 0.9994, 0.9996, 0.999999, 1, -0.5].map(percent),
        ['0.0%', '1.3%', '99.9%', '>99.9%', '>99.9%', '100.0%', '-50.0%']);
});

test('a ranking shows the winners, warns of them, and confirms them on fresh seeds', async (t) => {
    const { page, errors } = await inKeptTab(t, view);
    const standings = await tableOf(page, 'Ranking');
    assert.deepEqual(standings.map((row) => row.Method), ['1. Vanilla PG', '2. DynPG']);
    assert.deepEqual(standings.map((row) => parseFloat(row['Gap closed, IQM'])),
        ranking.groups.map(({ closed }) => Number((100 * closed.iqm).toFixed(1))));
    const winners = await tableOf(page, 'Best settings');
    assert.deepEqual(winners.map((row) => [row.Job, row.Settings.endsWith('at the edge')]),
        ranking.groups.flatMap(({ best }) => best.map(({ job, at_edge: isAtEdge }) => [`job ${job}`, isAtEdge])));
    assert.ok(winners.some((row) => row.Settings.endsWith('= 0.1 at the edge')));
    await page.getByText('flatter').waitFor();

    await page.getByText('LaTeX table').click();
    const table = String(await download(page, 'ranking.tex'));
    assert.match(table, /\\toprule[^]*Vanilla PG/);
    assert.equal(await page.locator('details pre').textContent(), table);

    await field(page, 'Seeds').fill('3');
    await page.keyboard.press('Enter');
    await page.getByText('4 of 4 jobs ended').waitFor();
    await page.getByText('Confirmed on fresh seeds', { exact: true }).waitFor();
    await page.getByRole('cell', { name: '2 of 2' }).nth(1).waitFor();
    assert.deepEqual((await tableOf(page, 'Ranking')).map((row) => row.Runs), ['6', '6']);
    assert.equal(await button(page, 'Confirm on fresh seeds').count(), 0);
    assert.deepEqual((await tableOf(page, 'Best settings')).map((row) => row['Settings tried']), ['3', '3', '3', '3']);
    await page.getByText('See how they were picked').waitFor();
    assert.deepEqual(errors, []);
});

test('an exact confirmation claims no fresh seeds, and has no link to a deleted sweep', async (t) => {
    const exact = await finished('experiments', { base: { mdp: ranking.models[0].mdp, algorithm: 'pg' }, sweep: { 'stop.steps': [1, 2] } });
    const { id } = await daemon.call('POST', `/experiments/${exact.id}/confirm`);
    await daemon.call('DELETE', `/experiments/${exact.id}`);
    const { page } = await inKeptTab(t, `/experiments/${id}`);
    await page.getByText('Run again, with no seeds to draw').waitFor();
    assert.equal(await page.locator('.settled').or(page.getByText('See how they were picked')).count(), 0);
});

test('on a dark phone the ranking fits, and its figures are saved on white, with titles and legend', async (t) => {
    const { page } = await signedIn(t, view, { colorScheme: 'dark', viewport: { width: 360, height: 700 } });
    for (const [title, texts] of [
        ['Interquartile mean', ['gap closed (%)']],
        ['Performance profiles', ['% of the gap closed', 'share of runs', 'Bands: 95%']],
    ]) {
        const svg = String(await download(page, `Download ${title} as SVG`));
        for (const text of [...texts, '>Vanilla PG<', '>DynPG<', 'fill="#fff"']) assert.ok(svg.includes(text), text);
        assert.doesNotMatch(svg, /currentColor|var\(|NaN|<image/);
    }
    const profile = rowsOf(await download(page, 'Download Performance profiles as CSV'));
    assert.deepEqual(profile.map((row) => Number(row[2])), ranking.groups.flatMap((group) => group.profile));
    const isCut = (all) => all.some((each) => each.scrollWidth > each.clientWidth);
    assert.equal(await page.locator('html, .scrolls').evaluateAll(isCut), false);
    assert.deepEqual(await seriousFindings(page), []);
});

test("a band can be one standard deviation, in a job's chart and in a comparison", async (t) => {
    const { job } = ranking.groups[0].best[0];
    const gaps = (await daemon.call('GET', `/jobs/${job}/runs`)).runs.map(({ gap }) => gap);
    const mean = gaps.reduce((sum, gap) => sum + gap) / gaps.length;
    const deviation = Math.hypot(...gaps.map((gap) => gap - mean)) / Math.sqrt(gaps.length - 1);
    const { page, show } = await inKeptTab(t, `/jobs/${job}?band=std`);
    const check = async (curve) => {
        const rows = rowsOf(await download(page, 'Download Gap to optimal as CSV')).filter(([label]) => curve.test(label));
        const drawn = rows.at(-1).slice(-3).map(Number);
        [mean, mean - deviation, mean + deviation].forEach((x, i) => assert.ok(Math.abs(drawn[i] - x) < 1e-12, String(drawn)));
        assert.match(String(await download(page, 'Download Gap to optimal as SVG')), /mean gap.*one standard deviation/);
    };
    await check(/from the start/);
    await show(`/compare?jobs=${job}&measure=mean`);
    await page.getByRole('heading', { name: 'Results' }).waitFor();
    await check(/./);
});
