import { until } from './wait.js';

export const VERDICTS = [
  { verdict: 'investigate', when: 'it needs a closer look' },
  { verdict: 'rca', when: 'the cause is known' },
  { verdict: 'resolved', when: 'it is over' },
];
/** An agent whose last message is its finding. */
export const PLAIN = { concludes: false, verdicts: [] };

const ACTIVE = ['queued', 'running', 'waiting'];
let count = 0;

/** An agent on a scripted model, with a source, a trigger and an entity of its own, all under one name. */
export class StagedAgent {
  name = `agent${++count}`;
  key = `${this.name}-db`;
  requests = [];

  constructor(
    readonly app,
    readonly model,
  ) {}

  /** `fields` change the agent, and `sections` add to the catalog. */
  async stage(answer, { project = 'Default', ...fields } = {}, sections = {}) {
    const { name } = this;
    const { prompt, requests } = this.model.script(answer);
    this.requests = requests;
    const labels = [
      { name: 'service', field: 'service', primary: true },
      { name: 'level', field: 'level' },
      { name: 'page', field: 'page', type: 'number' },
    ];
    const condition = { aggregate: 'sum', field: 'page', predicate: '> 0', window: '1m' };
    await this.app.apply({
      sources: [{ name, project, connector: 'webhook', config: { text_template: '{message}', labels } }],
      triggers: [{ name, project, sources: [name], condition, cooldown: '1h' }],
      agents: [
        {
          name,
          project,
          trigger: name,
          enabled: true,
          concludes: true,
          verdicts: VERDICTS,
          ...fields,
          prompt: prompt + (fields.prompt ?? ''),
        },
      ],
      ...sections,
    });
    return this;
  }

  log(message, fields = {}) {
    return this.app.ingest(this.name, [{ service: this.key, level: 'error', message, ...fields }]);
  }

  /** Fires the trigger for these entities. */
  page(keys = [this.key]) {
    return this.app.ingest(
      this.name,
      keys.map((service) => ({ service, level: 'error', message: 'disk at 97%', page: 1 })),
    );
  }

  start(key = this.key) {
    return this.app.post(`/api/agents/builtin/${this.name}/run`, { key });
  }

  /** Starts a run by hand, and answers it, with its steps, once it has ended. */
  async run(key = this.key) {
    return this.ended(await this.start(key));
  }

  ended({ id }) {
    return until(`the end of ${id}`, async () => {
      const run = await this.app.get(`/api/runs/${id}`);
      return !ACTIVE.includes(run.status) && run;
    });
  }

  /** The agent's runs, newest first, once `count` of them have ended. */
  runsEnded(count = 1) {
    return until(`${count} ended runs`, async () => {
      const runs = await this.app.list('runs', { agent: this.name, limit: 500 });
      return runs.filter(({ status }) => !ACTIVE.includes(status)).length >= count && runs;
    });
  }

  asked(count) {
    return until(`${count} model requests`, () => this.requests.length >= count);
  }

  approval() {
    return until(
      'an approval',
      async () => (await this.app.list('approvals', { agent: this.name, state: 'pending' }))[0],
    );
  }

  findings() {
    return this.app.list('findings', { agent: this.name });
  }
}
