import { afterAll, beforeAll } from '@jest/globals';
import { useInstance } from './instance.js';
import { listening, Night } from './night.js';
import { ScriptedModel } from './scripted-model.js';
import { Slack } from './slack.js';

/** One instance for a test file, with a scripted model and a Slack. `night(answer, catalog)` stages a `Night` on it. */
export function useNights(env = {}) {
  const model = new ScriptedModel();
  const slack = new Slack();
  beforeAll(() => Promise.all([model.start(), listening(slack)]));
  const app = useInstance(() => ({ ...model.env, ...slack.env, ...env }));
  afterAll(() => model.stop());
  return { app, model, slack, night: (answer, catalog = {}) => new Night(app, model).stage(answer, catalog) };
}

/** A model's answer that waits for `release()`. */
export function held(answer) {
  let release;
  const gate = new Promise((resolve) => (release = resolve));
  return Object.assign((request) => gate.then(() => answer(request)), { release });
}
