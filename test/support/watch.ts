import { randomBytes } from 'node:crypto';
import { secondsAgo, until } from './wait.js';

const LABELS = [
  { name: 'host', field: 'host', primary: true },
  { name: 'level', field: 'level' },
  { name: 'mount', field: 'mount' },
  { name: 'value', field: 'value', type: 'number' },
];

/** A source and a trigger of their own, under one name, so that tests can share an instance. */
export class Watch {
  name = `w${randomBytes(4).toString('hex')}`;
  app;

  constructor(app) {
    this.app = app;
  }

  source(fields = {}) {
    const config = { text_template: '{message}', event_time_field: 'at', event_type_field: 'type', labels: LABELS };
    return { name: this.name, connector: 'webhook', config, ...fields };
  }

  trigger(condition, fields = {}) {
    return { name: this.name, sources: [this.name], condition, cooldown: '1h', ...fields };
  }

  async apply(condition, fields = {}, source = {}) {
    await this.app.apply({ sources: [this.source(source)], triggers: [this.trigger(condition, fields)] });
    return this;
  }

  /** `ago` is in seconds. */
  send(events, headers = {}) {
    const filled = [events]
      .flat()
      .map(({ ago = 0, ...event }) => ({ host: 'db-1', message: 'a line', at: secondsAgo(ago), ...event }));
    return this.app.ingest(this.name, filled, headers);
  }

  /** Oldest first. */
  async firings() {
    return (await this.app.list('firings', { trigger: this.name, limit: 500 })).reverse();
  }

  fired(count = 1) {
    return until(`${count} firing(s)`, async () => {
      const firings = await this.firings();
      return firings.length >= count && firings;
    });
  }

  cleared(count = 1) {
    return until(`${count} cleared firing(s)`, async () => {
      const cleared = (await this.firings()).filter((firing) => firing.cleared_at);
      return cleared.length >= count && cleared;
    });
  }

  /** The firings, once everything sent so far has been judged. */
  async settled() {
    const [{ last }] = await this.app.sql('select max(first_id) as last from outbox');
    await until(
      'an empty outbox',
      async () => (await this.app.sql('select from outbox where first_id <= $1', [last])).length === 0,
    );
    return this.firings();
  }

  async keys() {
    return (await this.settled()).map((firing) => firing.key).sort();
  }

  explain(key = 'db-1') {
    return this.app.get(`/api/triggers/${this.name}/explain?key=${encodeURIComponent(key)}`);
  }

  /** Waits until `explain` gives this state. */
  explained(state, key = 'db-1') {
    return until(`the state ${state}`, async () => {
      const explanation = await this.explain(key);
      return explanation.state === state && explanation;
    });
  }
}
