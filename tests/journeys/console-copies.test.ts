import { afterAll, afterEach, expect, inject, test } from 'vitest';
import {
  accessibilityFaults,
  fill,
  markup,
  press,
  section,
  see,
  startBrowser,
  tabToAndEnter,
} from '../support/browser.ts';
import { divergeFrom, giteaFork, RESOLVED } from '../support/forks.ts';

const [graft, gitea] = [inject('graft'), inject('gitea')];
const browser = await startBrowser();
afterAll(browser.stop);
afterEach(() => expect(browser.faults.splice(0)).toEqual([]));

const pane = (page, name) => page.getByRole('textbox', { name, exact: true });

test('a person adds a copy, resolves its conflict in the editor on the second try, and gets a pull request', async () => {
  const { person, fork, pullRequests } = await giteaFork(graft, gitea);
  fork.change(`${markup}\n\nBecause of ${markup}\n`, { 'MARKUP.md': 'Ours.\n' });
  divergeFrom(fork);
  const page = await browser.open(graft, person);
  await page.goto('/agents');
  await see(page, '1 of 5 done');
  await page.getByRole('link', { name: 'Add a copy' }).click();
  await tabToAndEnter(page, 'Add copy');
  await page.keyboard.type(`${fork.repo}\n`);

  await see(section(page, 'Conflicts'), 'retry.js');
  await see(section(page, 'Changes'), `Because of ${markup}`);
  await see(section(page, 'Changes').getByRole('row', { name: 'Say what it retries' }), 'No reason');
  expect(await page.locator('main img').count()).toBe(0);
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('link', { name: 'Pending actions 1' }).click();
  await page.waitForURL('/actions');
  await page.getByRole('link', { name: 'Resolve' }).click();

  await see(pane(page, 'Before your change'), 'exports.cap = 240;');
  await see(pane(page, 'In the new release'), 'exports.jitter = true;');
  await see(page, 'Our API bans a client');
  expect(await accessibilityFaults(page)).toEqual([]);
  await press(page, 'Submit resolution');
  await see(page.getByRole('alert'), 'conflict marker');
  await tabToAndEnter(page, 'Keep yours');
  await see(page, 'No conflict is marked');
  await page.getByRole('link', { name: 'Agents' }).click();
  await press(page, 'Keep editing');
  await page.locator('dialog').waitFor({ state: 'detached' });
  const submit = async (text) => {
    await pane(page, 'Resolution').press('ControlOrMeta+a');
    await page.keyboard.insertText(text);
    await tabToAndEnter(page, 'Submit resolution');
  };
  await submit('exports.cap = 900;\n');

  await see(section(page, 'Tests'), 'the cap is too high');
  expect(await accessibilityFaults(page)).toEqual([]);
  await page.getByRole('link', { name: 'Resolve' }).click();
  await submit(RESOLVED);
  const link = await page.getByRole('link', { name: 'Open pull request' }).getAttribute('href');
  await see(section(page, 'Changes').getByRole('row', { name: 'Pin the cap' }), 'Rewritten');
  const [pullRequest] = await pullRequests();
  expect(link).toBe(pullRequest.html_url);
  expect(fork.read({ commit: fork.branches()['graft/v2.0.0'] }, 'retry.js')).toBe(RESOLVED);

  await page.goto('/settings/usage');
  await see(page, 'No limit');
  await page.goto('/agents');
  await see(page, '2 of 5 done');
  await press(page, 'Hide');
  await section(page, 'Get started').waitFor({ state: 'detached' });
});

test("a person cancels a sync, answers a question, changes a copy's settings and removes it with its git host", async () => {
  const { person, agent, fork, settled } = await giteaFork(graft, gitea, { 'logo.bin': '\0first' });
  fork.change('Use our logo', { 'logo.bin': '\0ours' });
  fork.push();
  fork.release('v2.0.0', { 'logo.bin': '\0theirs' });
  const { copyId, syncId } = await agent.call('track_change', { repo: fork.repo });
  await settled(copyId);
  const page = await browser.open(graft, person, { viewport: { width: 390, height: 800 } });
  await page.goto(`/syncs/${syncId}`);
  await press(page, 'Cancel sync');
  await see(page, 'Stayed');

  await page.goto(`/copies/${copyId}`);
  await fill(page, { 'Test command': 'test "$WHO" = us', 'Environment variables': 'WHO = us\n' });
  await press(page, 'Save settings');
  await see(page, 'Now set: WHO');
  await press(page, 'Sync now');
  await page.waitForURL(/\/syncs\//);
  await section(page, 'Questions').getByRole('button').first().click();
  await see(section(page, 'Tests'), 'Passed');
  expect((await settled(copyId)).state).toBe('moved');

  await page.goto('/copies?query=another');
  await see(page, 'No copy has that in its name');
  await page.getByRole('button', { name: 'Add copy', disabled: false }).waitFor();
  await page.getByRole('searchbox').fill(fork.repo.toUpperCase());
  await page.getByRole('cell', { name: 'Moved' }).click();
  await press(page, 'Pause');
  await press(page, 'Resume');
  await page.getByRole('button', { name: 'Pause', disabled: false }).waitFor();
  await press(page, 'Remove copy');
  await press(page.getByRole('dialog'), 'Remove copy');
  await see(page, 'No copies yet');
  await page.goto('/settings/git-hosts');
  await press(page, 'Remove');
  await press(page.getByRole('dialog'), 'Remove');
  await press(page, 'Add git host');
  await page.getByLabel('Forge').selectOption('plain');
  await fill(page, { Address: `${gitea.url}/` });
  await press(page, 'Save');
  await see(page.getByRole('table', { name: 'Git hosts' }), 'Plain git');
});
