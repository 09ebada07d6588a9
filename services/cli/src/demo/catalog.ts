import { PRESETS } from '#libs/contracts';

const RUNBOOK = `# A full data volume on a database host

1. Find what grew: \`du -xsh /var/lib/postgresql/*\`.
2. Never delete files in pg_wal by hand. PostgreSQL removes them once they are archived.
3. If less than an hour is left, grow the volume first and investigate afterwards.`;

function webhook(name: string, entity: string, text: string, ...labels: object[]): object {
  const config = { text_template: text, event_time_field: 'at', event_type_field: 'type' };
  const primary = { name: entity, field: entity, primary: true };
  return { name, connector: 'webhook', config: { ...config, labels: [primary, ...labels] } };
}

/** `provider` is `rules`, or empty for the instance's default model. */
export function demoCatalog(provider: string): object {
  const agent = (name: string, trigger: string, preset: string): object => {
    const { prompt } = PRESETS.find(({ id }) => id === preset)!;
    const { verdicts } = PRESETS.find(({ id }) => id === 'disk-filling')!;
    return { name, trigger, prompt, verdicts, provider, concludes: true, enabled: true };
  };
  const [mountpoint, level] = ['mountpoint', 'level'].map((name) => ({ name, field: name })) as [object, object];
  const usedPct = { name: 'used_pct', field: 'used_pct', type: 'number' };
  const service = { name: 'service', field: 'resourceAttributes.service.name', primary: true };
  const runbook = { name: 'disk-full.md', format: 'md', content: RUNBOOK, labels: { host: 'db-1' } };
  return {
    sources: [
      webhook('disks', 'host', '{mountpoint} is {used_pct}% full', mountpoint, usedPct),
      webhook('postgres_logs', 'host', '{message}', level),
      webhook('jobs', 'service', '{message}'),
      webhook('changes', 'service', '{message}'),
      { name: 'otlp', connector: 'otlp', config: { labels: [service] } },
      { name: 'alerts', connector: 'alertmanager', config: { key_label: 'service' } },
      { name: 'runbooks', connector: 'reference', config: { attachments: [runbook] } },
    ],
    triggers: [
      {
        name: 'disk_will_fill',
        sources: ['disks'],
        condition: { forecast: 'used_pct', reaches: 100, within: '4h', window: '1h', per: ['mountpoint'] },
        emit: { context_window: '90m' },
      },
      { name: 'job_stopped', sources: ['jobs'], condition: { absent_for: '26h' } },
      {
        name: 'alert_firing',
        sources: ['alerts'],
        key_field: 'service',
        condition: { aggregate: 'count', predicate: '> 0', window: '5m' },
      },
    ],
    agents: [
      agent('disk-watcher', 'disk_will_fill', 'disk-filling'),
      agent('job-watcher', 'job_stopped', 'job-stopped'),
      agent('first-responder', 'alert_firing', 'error-investigation'),
    ],
  };
}
