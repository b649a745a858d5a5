import { execFileSync } from 'node:child_process';
import { AxeBuilder } from '@axe-core/playwright';
import { type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { eventually } from './eventually.ts';

const offline = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

const findChromium = () =>
  process.env.CHROMIUM_PATH ??
  execFileSync('sh', ['-c', 'command -v chromium || command -v chromium-browser || command -v google-chrome'], {
    encoding: 'utf8',
  }).trim();

/** A page of the console loads before its script has run, and until then a form is sent as a whole page. */
function waitForScripts(page: Page) {
  const hasRun = () => page.evaluate(() => !window.__reactRouterContext || '__reactRouterDataRouter' in window);
  for (const name of ['goto', 'reload']) {
    const load = page[name].bind(page);
    page[name] = async (...given) => {
      const reply = await load(...given);
      if (!given.at(-1)?.waitUntil) await eventually(hasRun, { interval: 20 });
      return reply;
    };
  }
}

/** One Chromium for a test file. */
export async function startBrowser() {
  const browser = await chromium.launch({ executablePath: findChromium(), args: offline });
  const faults: string[] = [];
  return {
    /** Uncaught errors, and whatever a content security policy blocked, on any page so far. */
    faults,
    /**
     * A tab with cookies of its own, signed in as `person` if one is given. Paths are relative to Graft.
     * `goto` and `reload` wait for the console's script, unless they are given `waitUntil`.
     */
    async open({ url }: { url: string }, person?: { cookie: string }, options: BrowserContextOptions = {}) {
      const context = await browser.newContext({ baseURL: url, ...options });
      if (person) {
        const [name, value] = person.cookie.split('=');
        await context.addCookies([{ name, value, url }]);
      }
      const page = await context.newPage();
      waitForScripts(page);
      page.on('pageerror', (error) => faults.push(`${page.url()}: ${error.message}`));
      page.on('console', (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()));
      return page;
    },
    stop: () => browser.close(),
  };
}

export const press = (within: Pick<Page, 'getByRole'>, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true }).click();

export async function fill(within: Pick<Page, 'getByLabel'>, fields: Record<string, string>) {
  for (const [label, value] of Object.entries(fields)) await within.getByLabel(label, { exact: true }).fill(value);
}

/** Waits until the text is on screen. */
export const see = (within: Pick<Page, 'getByText'>, text: string | RegExp) =>
  within.getByText(text).filter({ visible: true }).first().waitFor();

/** Fills in the sign-in page that the tab is on, and waits for where it leads. */
export async function signInOn(page: Page, { email, password }: { email: string; password: string }) {
  await fill(page, { Email: email, Password: password });
  await press(page, 'Sign in');
  await page.waitForURL(({ pathname }) => pathname !== '/sign-in');
}

/** What axe rates serious or critical on the page as it stands. */
export async function accessibilityFaults(page: Page) {
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ['violations'] })
    .analyze();
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${page.url()}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

/** Text that would run, or leave an image, on a page that took it for markup. */
export const markup = '<img src=x onerror=alert(1)>';

export const section = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

/** The text of the code block with this label. */
export const block = (page: Page, label: string | RegExp) =>
  page.getByRole('figure').filter({ hasText: label }).locator('pre').first().innerText();

/** Presses Tab until the focus is on the control with this name, and then Enter. */
export async function tabToAndEnter(page: Page, name: string) {
  const named = { name, exact: true };
  const control = page.getByRole('button', { ...named, disabled: false }).or(page.getByRole('link', named));
  await control.first().waitFor();
  for (let presses = 0; presses < 60; presses++) {
    await page.keyboard.press('Tab');
    if ((await page.evaluate(() => document.activeElement.textContent)) === name) return page.keyboard.press('Enter');
  }
  throw new Error(`The keyboard does not reach "${name}".`);
}
