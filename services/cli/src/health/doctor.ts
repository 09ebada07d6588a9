import { describeError } from '#libs/contracts';
import { Api, type ClientOptions } from '../client/api.js';
import { show, step } from '../terminal/output.js';
import { table } from '../terminal/table.js';
import { CHECKS, type Diagnosis } from './checks.js';

export async function doctor(options: ClientOptions): Promise<void> {
  const checks = await step('Checking', () => examine(options));
  const ok = checks.every(({ status }) => status !== 'fail');
  const rows = checks.flatMap(({ status, name, detail, fix }) => [
    [status, name, detail],
    ...(fix ? [['', '', `Fix: ${fix}`]] : []),
  ]);
  show(options, { ok, checks }, table(rows));
  if (!ok) process.exitCode = 1;
}

async function examine(options: ClientOptions): Promise<Diagnosis[]> {
  let api: Api;
  try {
    api = await Api.open(options);
    await api.get('/health/live');
  } catch (error) {
    const fix = 'Run "firstlook up": if it cannot start, it says why.';
    return [{ name: 'instance', status: 'fail', detail: describeError(error), fix }];
  }
  const results = Object.entries(CHECKS).map(([name, check]) =>
    check(api).catch((error: unknown): Diagnosis[] => [
      { name, status: 'fail', detail: `Not checked: ${describeError(error)}` },
    ]),
  );
  return (await Promise.all(results)).flat();
}
