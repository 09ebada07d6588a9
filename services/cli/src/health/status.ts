import { describeError, type HealthReport } from '#libs/contracts';
import { Api, type ClientOptions } from '../client/api.js';
import { show } from '../terminal/output.js';
import { roughly } from '../terminal/table.js';

export async function status(options: ClientOptions): Promise<void> {
  try {
    const api = await Api.open(options);
    const health = await api.get<HealthReport>('/health');
    const summary = `Firstlook ${health.version} at ${api.url} is ${health.status}, up for ${roughly(health.uptime_seconds)}.`;
    const storage = health.pct_used != null && `Storage is ${Math.round(health.pct_used)}% full.`;
    show(
      options,
      { running: true, url: api.url, ...health },
      [summary, storage, health.detail].filter(Boolean).join('\n'),
    );
    if (health.status === 'down') process.exitCode = 1;
  } catch (error) {
    const detail = describeError(error);
    show(options, { running: false, detail }, detail);
    process.exitCode = 1;
  }
}
