// What charts and their downloads say, against what was measured.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { button, download, field, startDashboard } from './harness.js';

const { daemon, finished, inKeptTab } = await startDashboard(after);

// V* is 12345.6, and the uniform policy's gap 55.
const twoArms = await daemon.call('POST', '/mdps', {
    gamma: 0.9,
    states: ['s'],
    transitions: [['s', 'good', 's', 1, 1234.56], ['s', 'bad', 's', 1, 1223.56]],
});
const garnet = await daemon.call('POST', '/mdps', { generator: 'garnet', params: { states: 60 }, gamma: 0.9 });
const sparse = await finished('jobs', {
    mdp: twoArms.id,
    algorithm: 'pg',
    schedule: { kind: 'constant', step_size: 1e-6 },
    stop: { steps: 30_000 },
    trace: { every: 10_000 },
});
const sparseTrace = await daemon.call('GET', `/jobs/${sparse.id}/trace`);

const gapChart = (page) => page.locator('.card[aria-busy=false]', { hasText: 'Gap to optimal' });
const gapSvg = async (page) => String(await download(page, 'Download Gap to optimal as SVG'));
const firstLine = (svg) => /<polyline points="(.*?)"/.exec(svg)[1].split(' ').map((at) => at.split(',').map(Number));
const short = (x) => String(Number(x.toPrecision(4)));

// The points of the gap's chart, as [x, y], by curve.
async function drawnPoints(page) {
    const lines = String(await download(page, 'Download Gap to optimal as CSV')).trim().split('\n').slice(1);
    const curves = {};
    for (const [, label, x, y] of lines.map((line) => /^"(.*)",(.*?),(.*?),/.exec(line))) {
        (curves[label] ??= []).push([Number(x), Number(y)]);
    }
    return curves;
}

// How high a colour is painted on the first chart, at some shares of its width; null where it is not.
const inkHeights = (page, rgb, shares) =>
    page.locator('.uplot').first().evaluate(async (plot, wanted) => {
        await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
        const canvas = plot.querySelector('canvas');
        const area = plot.querySelector('.u-over');
        return wanted.shares.map((share) => {
            const across = area.offsetLeft + Math.round(share * area.offsetWidth);
            const { data } = canvas.getContext('2d').getImageData(across, 0, 1, canvas.height);
            const isInk = (row) =>
                data[4 * row + 3] > 200 && wanted.rgb.every((c, i) => Math.abs(data[4 * row + i] - c) < 9);
            return [...Array(canvas.height).keys()].find(isInk) ?? null;
        });
    }, { rgb, shares });
const [BLUE, ORANGE] = [[0, 114, 178], [230, 159, 0]];

test('a zoom between two points shows the curve, and does not call its edge the end', async (t) => {
    const { page, errors, show } = await inKeptTab(t, `/jobs/${sparse.id}?from=12340&to=12350`);
    const [held, next, last] = sparseTrace.gap.slice(1);
    await gapChart(page).getByText('at 12,350 steps').waitFor();
    assert.equal(await gapChart(page).locator('.legend b').first().textContent(), short(held));
    assert.deepEqual((await drawnPoints(page))['from the start'], [[12_340, held], [12_350, held]]);
    assert.ok((await inkHeights(page, ORANGE, [0.02, 0.98])).every(Boolean));

    await show(`/jobs/${sparse.id}?from=15000&to=25000&x=log`);
    await gapChart(page).getByText('at 25,000 steps').waitFor();
    assert.deepEqual((await drawnPoints(page))['from the start'], [[15_000, held], [20_000, next], [25_000, next]]);
    const trace = String(await download(page, 'trace.csv')).trim().split('\n');
    assert.deepEqual(trace.slice(1).map((line) => Number(line.split(',')[0])), [10_000, 20_000, 30_000]);

    await button(page, 'Reset zoom').click();
    await gapChart(page).getByText('at the end').waitFor();
    assert.equal(await gapChart(page).locator('.legend b').first().textContent(), short(last));
    assert.deepEqual(errors, []);
});

test('ticks differ however close the zoom, and a zoom from 0 on a log axis holds its curve', async (t) => {
    const { page, show } = await inKeptTab(t, '/compare');
    const close = 'from=12340&to=12350';
    const zooms = [close, `${close}&x=log`, 'from=9999.2&to=9999.8', 'from=0&to=25000&x=log'];
    for (const zoom of zooms) {
        await show('/compare');
        await button(page, 'Download Value as SVG').waitFor({ state: 'detached' });
        await show(`/jobs/${sparse.id}?${zoom}`);
        const svg = String(await download(page, 'Download Value as SVG'));
        for (const anchor of ['middle', 'end']) {
            const labels = svg.match(new RegExp(`(?<=text-anchor="${anchor}">)\\d[^<]*`, 'g'));
            assert.ok(labels.length > 1 && new Set(labels).size === labels.length, `${zoom}: ${labels}`);
        }
        const [, left, width] = /<clipPath[^>]*><rect x="(.*?)".*?width="(.*?)"/.exec(svg).map(Number);
        const acrosses = firstLine(svg).map(([across]) => across);
        assert.ok(acrosses.every((across) => across >= left - 0.01 && across <= left + width + 0.01), zoom);
    }
});

for (const count of [2, 8]) {
    test(`a chart of ${count} jobs credits no run before it was measured, and its CSV follows the zoom`, async (t) => {
        const base = { mdp: garnet.id, gradient: 'sampled', stop: { interactions: 200_000 } };
        const others = Array.from({ length: count - 1 }, (_, i) => ({ ...base, algorithm: 'dynpg', first_seed: i }));
        const late = { ...base, name: 'late', algorithm: 'dynac', critic_samples: 400 };
        const { id, jobs } = await finished('experiments', { jobs: [late, ...others] });
        const { interactions, gap } = await daemon.call('GET', `/jobs/${jobs[0]}/trace`);
        assert.ok(interactions[1] >= 96_000 && gap[1] < gap[0] / 2);
        const { page, errors, show } = await inKeptTab(t, `/experiments/${id}`);
        const assertHeld = async () => {
            const [[, points]] = Object.entries(await drawnPoints(page));
            for (const [x, y] of points) assert.equal(y, gap[interactions.findLastIndex((at) => at <= x)], `at ${x}`);
            return points.map(([x]) => x);
        };
        const end = (await assertHeld()).at(-1);
        const [early, justBefore, later] = await inkHeights(page, BLUE, [0.5, 0.97, 1.05].map((share) =>
            (share * interactions[1]) / end));
        assert.ok(early && early === justBefore && later > early, `${[early, justBefore, later]}`);
        const stairs = firstLine(await gapSvg(page));
        assert.ok(stairs.slice(1).every(([x, y], i) => x === stairs[i][0] || y === stairs[i][1]));

        await Promise.all([page.waitForResponse(/scale=log/), field(page, 'x scale').selectOption('log')]);
        assert.ok((await assertHeld()).filter((x) => x < 1000).length > 100);

        await show(`/experiments/${id}?from=1000&to=2000`);
        await gapChart(page).getByText('at 2,000 interactions').waitFor();
        const places = await assertHeld();
        assert.deepEqual([places[0], places.at(-1), places.length > 100], [1000, 2000, true]);
        assert.deepEqual(errors, []);
    });
}

test('a job is left off an axis along which it does not move', async (t) => {
    const jobs = [{ algorithm: 'dynpg', gradient: 'sampled', stop: { interactions: 5000 } }, { algorithm: 'pg' }];
    const { id } = await finished('experiments', { jobs: jobs.map((job) => ({ mdp: twoArms.id, ...job })) });
    const { page } = await inKeptTab(t, `/experiments/${id}`);
    assert.deepEqual(Object.keys(await drawnPoints(page)), ['DynPG', 'Vanilla PG']);
    for (const axis of ['interactions', 'epochs']) {
        await field(page, 'Over').selectOption(axis);
        await page.getByText(`Left out: 1 job with no ${axis}.`).waitFor();
        assert.deepEqual(Object.keys(await drawnPoints(page)), ['DynPG']);
    }
});

test('a figure has its whole legend, and a curve of one point', async (t) => {
    const names = ['first', 'second'].map((last) => `${'a long name '.repeat(7)}${'w'.repeat(70)} ${last}`);
    const jobs = names.map((name) => ({ name, mdp: twoArms.id, algorithm: 'dynpg' }));
    const { page, show } = await inKeptTab(t, `/experiments/${(await finished('experiments', { jobs })).id}`);
    const visible = await page.evaluate((svg) => {
        const drawing = new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement;
        document.body.append(drawing);
        const { right, bottom } = drawing.getBoundingClientRect();
        const isInside = (box) => box.right <= right && box.bottom <= bottom;
        const texts = [...drawing.querySelectorAll('text')].filter((text) => isInside(text.getBoundingClientRect()));
        drawing.remove();
        return texts.map((text) => text.textContent).join('');
    }, await gapSvg(page));
    assert.ok(visible.endsWith(names.join('')), visible);

    await show(`/jobs/${sparse.id}?from=30000&to=40000`);
    await gapChart(page).getByText('at 30,000 steps').waitFor();
    assert.equal((await drawnPoints(page))['from the start'].length, 1);
    assert.match(String(await download(page, 'Download Value as SVG')), /<circle cx="[\d.]+" cy="[\d.]+"/);
});

test("Proposition 4.1's chart and policy.csv follow an extension and the slider", async (t) => {
    const spec = { mdp: garnet.id, algorithm: 'dynpg', keep_policies: true, stop: { epochs: 3 } };
    const job = await finished('jobs', spec);
    const { page } = await inKeptTab(t, `/jobs/${job.id}`);
    const truncation = async () => {
        const { truncation: { measured } } = await daemon.call('GET', `/jobs/${job.id}/decomposition`);
        await page.getByRole('img', { name: `truncation ends at ${short(measured.at(-1))};` }).waitFor();
        return measured.at(-1);
    };
    const before = await truncation();
    // The page hears nothing until the job has ended again, so its state seems never to have changed.
    let release;
    const extended = new Promise((resolve) => (release = resolve));
    await page.route(`**/jobs/${job.id}`, (route) => extended.then(() => route.continue()));
    t.after(() => page.unrouteAll());
    await daemon.call('POST', `/jobs/${job.id}/extend`, { stop: { epochs: 9 } });
    await daemon.call('GET', `/jobs/${job.id}?wait=250`);
    release();
    assert.ok((await truncation()) < before);

    await page.getByRole('slider').press('Home');
    await page.waitForURL(/epoch=0/);
    const { probabilities } = await daemon.call('GET', `/jobs/${job.id}/policy?epoch=0`);
    const lines = String(await download(page, 'policy.csv')).trim().split('\n').slice(1);
    assert.deepEqual(lines.map((line) => Number(line.split(',')[2])), probabilities.flat());
});

test('gaps of a model with tiny rewards are not drawn at 0', async (t) => {
    const transitions = [['s', 'good', 's', 1, 1e-25], ['s', 'bad', 's', 1, 0]];
    const tiny = await daemon.call('POST', '/mdps', { gamma: 0.9, states: ['s'], transitions });
    const { page } = await inKeptTab(t, `/jobs/${(await finished('jobs', { mdp: tiny.id, algorithm: 'pg' })).id}`);
    await gapChart(page).waitFor();
    const svg = await gapSvg(page);
    assert.match(svg, /text-anchor="end">10<tspan[^>]*>−26</);
    assert.doesNotMatch(svg, /text-anchor="end">0</);
    assert.ok(firstLine(svg).at(-1)[1] - firstLine(svg)[0][1] > 100);
});
