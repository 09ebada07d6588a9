import { expect, test } from '@jest/globals';
import { readJson } from '../../core/index.js';
import { grafana } from './grafana.js';

const alert = {
  status: 'firing',
  labels: { alertname: 'HighLatency', grafana_folder: 'Shop', service: 'cart' },
  annotations: { summary: 'p99 is high' },
  startsAt: '2026-01-01T02:00:00.157076+02:00',
  endsAt: '0001-01-01T00:00:00Z',
  fingerprint: 'c6eadffa33fcdf37',
};
const read = (more) =>
  grafana.read(readJson(JSON.stringify({ status: 'firing', alerts: [{ ...alert, ...more }] }))[0], {}, {});

test("an alert's values are numbers, and show in its text", () => {
  expect(read({ values: { B: 44.23943737541908, C: 1, D: null } })).toMatchObject([
    {
      key: 'cart',
      text: 'FIRING: HighLatency · p99 is high (B=44.2394, C=1)',
      numbers: { C: 1 },
      at: Date.parse('2026-01-01T00:00:00.157Z'),
    },
  ]);
});

test('S2: null values are as good as none', () => {
  const [withNull] = read({ values: null });
  expect(withNull).toMatchObject({ text: 'FIRING: HighLatency · p99 is high', alert: read({})[0].alert });
  expect(withNull.numbers).toBeUndefined();
});
