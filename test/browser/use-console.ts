import { afterAll, afterEach, beforeAll, beforeEach, expect } from '@jest/globals';
import { useInstance } from '#test/instance';
import { ScriptedModel } from '#test/scripted-model';
import { launch, Visitor } from './browser.js';

/** An instance on a scripted model, and a new tab for each test, which fails if that tab had an incident. */
export function useConsole() {
  const model = new ScriptedModel();
  const app = useInstance(async () => (model.url ? model : await model.start()).env);
  const user = new Visitor(app);
  const scene = { app, model, user, browser: undefined };
  beforeAll(async () => void (scene.browser = await launch()));
  beforeEach(() => user.start(scene.browser));
  afterEach(async () => {
    await user.stop();
    expect(user.incidents.splice(0)).toEqual([]);
  });
  afterAll(() => Promise.all([scene.browser?.close(), model.stop()]));
  return scene;
}
