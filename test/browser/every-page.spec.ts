import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { describeWith } from '#test/programs';
import { LAPTOP, PHONE } from './browser.js';
import { stageBusyNight } from './busy-night.js';
import { useConsole } from './use-console.js';

describeWith(['chromium'], 'every page', () => {
  const { app, model, user } = useConsole();
  let night;
  beforeAll(async () => void (night = await stageBusyNight(app, model)));
  afterAll(() => night.stop());

  test('opens by its address, passes axe in light on a laptop and in dark on a phone, and fits both', async () => {
    const faults = [];
    for (const [name, path] of Object.entries(night.pages)) {
      await user.open(path);
      await user.page.evaluate(`document.querySelectorAll('details.folded').forEach((each) => (each.open = true))`);
      faults.push(...(await user.page.getByRole('alert').allTextContents()).map((text) => `${name}: ${text}`));
      for (const [colorScheme, { viewport }] of Object.entries({ light: LAPTOP, dark: PHONE })) {
        await user.page.emulateMedia({ colorScheme });
        await user.page.setViewportSize(viewport);
        faults.push(...(await user.violations()).map((violation) => `${name}, ${colorScheme}: ${violation}`));
        if ((await user.overflow()) > 0) faults.push(`${name} is wider than ${viewport.width} pixels`);
      }
    }
    expect(faults).toEqual([]);
  }, 600_000);

  test('what does not exist says so', async () => {
    for (const path of ['/findings/x', '/runs/x', '/agents/x', '/agents/x/edit', '/sources/x', '/triggers/x']) {
      await user.open(path);
      await user.sees(/There is no/, user.page.getByRole('alert'));
    }
    await user.open('/settings/x');
    await user.role('heading', 'No such page').waitFor();
  });
});
