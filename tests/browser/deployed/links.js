// For tests/proxy.sh, whose daemon is behind TLS and a path prefix: node links.js URL TOKEN
import assert from 'node:assert/strict';
import { button, download, field, launchBrowser, openPage, state, tick } from '../harness.js';

const [url, token] = process.argv.slice(2);
const browser = await launchBrowser();
const visits = [];

async function visit(link) {
    assert.ok(link.startsWith(`${url}#`), link);
    // The test's certificate is signed by itself.
    visits.push(await openPage(browser, link, { ignoreHTTPSErrors: true }));
    return visits.at(-1).page;
}

try {
    const admin = await visit(`${url}#token=${token}`);
    await admin.getByRole('link', { name: 'Team' }).click();
    const form = admin.getByRole('region', { name: 'Invite someone' });
    await field(form, 'User').fill('member-a');
    await button(form, 'Invite').click();

    const member = await visit(await form.locator('pre').textContent());
    await button(member, 'Accept the invitation').click();
    await button(member, 'Open the dashboard').click();
    await member.getByRole('link', { name: 'New job' }).click();
    await tick(member, 'Policy iteration').check();
    await button(member, 'Run 2 jobs').click();
    await state(member, 'succeeded');
    await member.reload();
    await button(member, 'Make a share link').click();
    const [cookie, ...others] = await member.context().cookies();
    assert.deepEqual([cookie.secure, cookie.httpOnly, others], [true, true, []]);

    const reader = await visit(await member.locator('pre', { hasText: '#share=' }).textContent());
    await reader.getByRole('link', { name: /· .*Policy iteration/ }).first().click();
    assert.match(String(await download(reader, 'runs.csv')), /^seed,value/);
    assert.deepEqual(await reader.context().cookies(), []);

    for (const { errors, requests } of visits) {
        assert.deepEqual([errors, requests.filter((each) => !each.startsWith(url) && !each.startsWith('blob:'))], [[], []]);
    }
} finally {
    await browser.close();
}
