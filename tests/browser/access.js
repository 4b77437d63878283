// Several people, tabs and browsers at once: signing in and out, invitations, and edits that meet.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { Daemon, launchBrowser, openPage, seriousFindings } from './harness.js';

const browser = await launchBrowser();
const daemon = await new Daemon().start();
after(async () => {
    await browser.close();
    await daemon.remove();
});

const machine = fileURLToPath(new URL('../../examples/mdps/machine.json', import.meta.url));

const button = (page, name) => page.getByRole('button', { name, exact: true });
const textbox = (page, name) => page.getByRole('textbox', { name, exact: true });
const showsUser = (page, user) => page.locator('header').getByText(user, { exact: true }).waitFor();
const invite = (user) => daemon.call('POST', '/invitations', { user, role: 'member' });
const newMdp = async (details) => {
    const { id } = await daemon.call('POST', '/mdps', { generator: 'committal' });
    await daemon.call('PATCH', `/mdps/${id}`, details);
    return `/mdps/${id}`;
};

async function visit(t, url) {
    const { page } = await openPage(browser, url);
    t.after(() => page.context().close());
    return page;
}

async function newTab(page, url) {
    const tab = await page.context().newPage();
    await tab.goto(url);
    return tab;
}

async function signedIn(t, view) {
    const page = await visit(t, daemon.link);
    await showsUser(page, 'admin');
    await page.goto(`${daemon.url}#${view}`);
    return page;
}

async function editing(t, path) {
    const page = await signedIn(t, path);
    await button(page, 'Edit name and notes').click();
    const patches = [];
    page.on('request', (request) => request.method() === 'PATCH' && patches.push(request.postDataJSON()));
    return { page, patches };
}

async function save(page, name = 'Save') {
    await button(page, name).click();
    await button(page, 'Discard').waitFor({ state: 'detached' });
}

// Someone else's edit arrives after the page has looked for one, and before its own.
const editJustBefore = (page, path, edit) =>
    page.route(`**${path}`, async (route) => {
        if (route.request().method() === 'PATCH') await daemon.call('PATCH', path, edit);
        await route.continue();
    });

async function stored(path) {
    const { name, notes, tags } = await daemon.call('GET', path);
    return { name, notes, tags };
}

test('tabs follow each other in and out, and other browsers stay', async (t) => {
    const member = await daemon.call('POST', '/tokens', { user: 'member ä', role: 'member' });
    const [first, elsewhere] = [await signedIn(t, '/team'), await signedIn(t, '/team')];
    const second = await newTab(first, member.url);
    await showsUser(first, 'member ä');
    await first.getByText('now signed in as member ä, and no longer as admin').waitFor();
    await first.getByText('You are member ä, with the role member').waitFor();

    await button(second, 'Sign out').click();
    await textbox(first, 'Token or link').fill(daemon.token);
    await button(first, 'Sign in').click();
    await showsUser(second, 'admin');
    await elsewhere.reload();
    await showsUser(elsewhere, 'admin');
});

for (const [what, write] of Object.entries({
    request: (page) => button(page, 'Generate').click(),
    upload: (page) => page.locator('input[type=file]').setInputFiles(machine),
})) {
    test(`a tab that has not noticed another user makes nothing in their name: ${what}`, async (t) => {
        const member = await daemon.call('POST', '/tokens', { user: 'member-b', role: 'member' });
        const page = await signedIn(t, '/mdps');
        // The cookie changes just before the write leaves, and no tab tells of it.
        await page.route(/\/api\/v1\/mdps(\?|$)/, async (route) => {
            if (route.request().method() !== 'POST') return route.continue();
            const headers = { Authorization: `Bearer ${member.token}` };
            await page.request.post(`${daemon.url}api/v1/session`, { headers });
            const [{ name, value }] = await page.context().cookies();
            const sent = { ...route.request().headers(), cookie: `${name}=${value}`, 'sec-fetch-site': 'same-origin' };
            return route.fulfill({ response: await route.fetch({ headers: sent }) });
        });
        const [answer] = await Promise.all([
            page.waitForResponse((response) => response.request().method() === 'POST'),
            write(page),
        ]);
        assert.match((await answer.json()).detail, /now signed in as member-b/);
        await showsUser(page, 'member-b');
        assert.equal((await daemon.call('GET', '/mdps?owner=member-b')).total, 0);
    });
}

test('an invitation outlives reloads and a closed tab, and lets one browser in', async (t) => {
    const { url } = await invite('member-c');
    const page = await visit(t, url);
    await button(page, 'Accept the invitation').waitFor();
    await page.reload();
    await button(page, 'Accept the invitation').click();
    const token = await page.locator('pre').textContent();
    await page.reload();
    assert.equal(await page.locator('pre').textContent(), token);

    const stranger = await visit(t, url);
    await button(stranger, 'Accept the invitation').click();
    await stranger.getByText('This invitation has been used').waitFor();
    await button(stranger, 'Go on without it').click();
    await textbox(stranger, 'Token or link').waitFor();

    const tab = await newTab(page, 'about:blank');
    await page.close();
    await tab.goto(daemon.url);
    assert.equal(await tab.locator('pre').textContent(), token);
    await button(tab, 'Open the dashboard').click();
    await showsUser(tab, 'member-c');
    await tab.reload();
    await showsUser(tab, 'member-c');
    assert.ok(!(await tab.evaluate(() => Object.values(localStorage))).includes(token));
});

test('an invitation outlives a lost answer', async (t) => {
    const page = await visit(t, (await invite('member-d')).url);
    await page.route('**/invitations/accept', (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await button(page, 'Accept the invitation').click();
    await page.getByText('The server does not answer').waitFor();
    await button(page, 'Accept the invitation').click();
    await button(page, 'Open the dashboard').click();
    await showsUser(page, 'member-d');
});

test('an untouched save sends nothing, and tags keep their commas', async (t) => {
    const path = await newMdp({ notes: 'one\r\ntwo', tags: ['lr=0.1,0.2', 'old'] });
    const { page, patches } = await editing(t, path);
    await save(page);
    assert.deepEqual(patches, []);

    await button(page, 'Edit name and notes').click();
    await button(page, 'Remove the tag old').click();
    await textbox(page, 'New tag').fill('a, b');
    await page.keyboard.press('Enter');
    await textbox(page, 'New tag').fill('still in the field');
    await save(page);
    assert.deepEqual(patches, [{ tags: ['lr=0.1,0.2', 'a, b', 'still in the field'] }]);
    assert.equal((await stored(path)).notes, 'one\r\ntwo');
});

test('edits of different fields are both kept', async (t) => {
    const path = await newMdp({ name: 'first' });
    const { page } = await editing(t, path);
    await textbox(page, 'Name').fill('mine');
    await daemon.call('PATCH', path, { notes: 'theirs' });
    await editJustBefore(page, path, { tags: ['late'] });
    await save(page);
    assert.deepEqual(await stored(path), { name: 'mine', notes: 'theirs', tags: ['late'] });
});

test('edits of the same field are both shown, even if the other came at the last moment', async (t) => {
    const path = await newMdp({ name: 'first', notes: 'first' });
    const { page } = await editing(t, path);
    await textbox(page, 'Name').fill('my name');
    await textbox(page, 'Notes').fill('my notes');
    const theirs = { name: 'their name', notes: 'their notes', tags: [] };
    await editJustBefore(page, path, theirs);
    await button(page, 'Save').click();
    await page.getByRole('alert', { name: 'Their notes' }).getByText('their notes').waitFor();
    assert.equal(await textbox(page, 'Notes').inputValue(), 'my notes');
    assert.deepEqual(await stored(path), theirs);
    assert.deepEqual(await seriousFindings(page), []);

    await button(page.getByRole('alert', { name: 'Their name' }), 'Use theirs').click();
    await save(page, 'Save over theirs');
    assert.deepEqual(await stored(path), { ...theirs, notes: 'my notes' });
});
