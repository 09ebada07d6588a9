import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { findProgram } from '../support/find-program.js';
import { ROOT } from '../support/root.js';

export const LAPTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };

export function launch() {
  const args = ['--disable-gpu', '--disable-quic'];
  return chromium.launch({ executablePath: findProgram('chromium'), args });
}

/** One person's browser tab on the console. It notes whatever the page should never do. */
export class Visitor {
  page;
  /** Uncaught errors, refusals by the content security policy, dialogs, and requests to other hosts. */
  incidents = [];

  constructor(readonly app) {}

  async start(browser, options = LAPTOP) {
    const context = await browser.newContext({ baseURL: this.app.url, ...options });
    context.setDefaultTimeout(45_000);
    const page = (this.page = await context.newPage());
    await page.exposeFunction('noteIncident', (text) => this.incidents.push(text));
    await page.addInitScript(
      `addEventListener('securitypolicyviolation', (event) => noteIncident(event.violatedDirective + ' refused ' + event.blockedURI))`,
    );
    page.on('pageerror', (error) => this.incidents.push(error.stack));
    page.on('dialog', (dialog) => (this.incidents.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== this.app.url) this.incidents.push(`request: ${request.url()}`);
    });
    return this;
  }

  stop() {
    return this.page.context().close();
  }

  /** Opens a page by its sign-in link. */
  async open(path, token = this.app.token) {
    await this.page.goto(`${path}${path.includes('?') ? '&' : '?'}token=${token}`);
    await this.settled();
  }

  async settled() {
    await this.page.locator('h1').waitFor({ state: 'attached' });
    await this.page.getByText('Loading…').first().waitFor({ state: 'detached' });
  }

  role(role, name, within = this.page) {
    return within.getByRole(role, { name, exact: true });
  }

  /** Follows the main navigation, entry by entry, and waits for the last one's page. */
  async go(...entries) {
    for (const entry of entries) await this.role('link', entry, this.role('navigation', 'Main')).click();
    await this.role('heading', entries.at(-1)).first().waitFor();
  }

  follow(name, within = this.page.getByRole('main')) {
    return this.role('link', name, within).click();
  }

  press(name, within = this.page) {
    return this.role('button', name, within).click();
  }

  field(label, within = this.page) {
    return within.getByLabel(label, { exact: true });
  }

  async fill(values, within = this.page) {
    for (const [label, value] of Object.entries(values)) await this.field(label, within).fill(value);
  }

  get dialog() {
    return this.page.getByRole('dialog');
  }

  /** Presses a dialog's button, and waits until that has closed it. */
  async confirm(name) {
    await this.press(name, this.dialog);
    await this.dialog.waitFor({ state: 'detached' });
  }

  sees(text, within = this.page) {
    return within.getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** What axe finds, of any impact. */
  async violations() {
    // Evaluated through the debugger, to which the page's policy does not apply.
    if (!(await this.page.evaluate('Boolean(window.axe)'))) await this.page.evaluate(AXE);
    const { violations } = await this.page.evaluate(`axe.run({ resultTypes: ['violations'], preload: false })`);
    return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`));
  }

  /** By how many pixels the page is wider than the screen. */
  async overflow() {
    return (await this.page.evaluate('document.documentElement.scrollWidth')) - this.page.viewportSize().width;
  }
}

const AXE = readFileSync(join(ROOT, 'node_modules/axe-core/axe.min.js'), 'utf8');
