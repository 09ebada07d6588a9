import { MINUTE, SECOND } from '#libs/contracts';
import { type Incident, moments, scatter } from './incident.js';

/** One service's part in a request. `calls` are the parts that it waits for. */
interface Hop {
  service: string;
  name: string;
  ms: number;
  line: string;
  failed?: boolean;
  calls?: Hop[];
}

interface Telemetry {
  resourceSpans: object[];
  resourceLogs: object[];
}

/** A deploy of payments breaks checkout. Only checkout alerts. */
export function badDeploy(now: number): Incident {
  const deployed = now - 9 * MINUTE;
  const telemetry: Telemetry = { resourceSpans: [], resourceLogs: [] };
  moments(now - 35 * MINUTE, now - 5 * SECOND, 2 * SECOND).forEach((at, index) => {
    const traceId = at.toString(16).padStart(32, '0');
    record(telemetry, order(index, at > deployed + MINUTE && index % 3 === 0), at, traceId);
  });
  const deploys = [
    { type: 'deploy', service: 'inventory', at: now - 400 * MINUTE, message: 'v5.3.1: faster stock lookup' },
    { type: 'deploy', service: 'payments', at: deployed, message: 'v2.41.0: smaller connection pool' },
  ];
  const alert = {
    status: 'firing',
    labels: { alertname: 'HighErrorRate', service: 'checkout', severity: 'critical' },
    annotations: { summary: 'A third of checkout requests fail' },
    startsAt: new Date(now - MINUTE).toISOString(),
  };
  return {
    entity: 'checkout',
    posts: [
      { path: '/ingest/changes', body: deploys },
      { path: '/v1/traces', body: { resourceSpans: telemetry.resourceSpans } },
      { path: '/v1/logs', body: { resourceLogs: telemetry.resourceLogs } },
      { path: '/ingest/alerts', body: { alerts: [alert] } },
    ],
  };
}

function order(index: number, failed: boolean): Hop {
  const id = 48_000 + index;
  const charge = failed ? 2000 : 40 + scatter(index, 30);
  const calls: Hop[] = [
    { service: 'inventory', name: 'POST /reserve', ms: 8 + scatter(index, 6), line: `reserved stock for order ${id}` },
    {
      service: 'payments',
      name: 'POST /charge',
      ms: charge,
      line: failed ? 'timed out after 2000ms waiting for a database connection' : `charged order ${id}`,
      failed,
    },
  ];
  const line = failed ? `order ${id} failed: upstream answered 503` : `order ${id} placed`;
  return { service: 'checkout', name: 'POST /orders', ms: charge + 20, line, failed, calls };
}

/** Adds a hop and those below it, in OTLP's JSON form. */
function record(telemetry: Telemetry, hop: Hop, at: number, traceId: string, parentSpanId?: string): void {
  const resource = { attributes: [{ key: 'service.name', value: { stringValue: hop.service } }] };
  const spanId = (telemetry.resourceSpans.length + 1).toString(16).padStart(16, '0');
  const [startTimeUnixNano, endTimeUnixNano] = [at, at + hop.ms].map((ms) => `${ms}000000`);
  const status = { code: hop.failed ? 2 : 1 };
  const span = { traceId, spanId, parentSpanId, name: hop.name, startTimeUnixNano, endTimeUnixNano, status };
  const severityText = hop.failed ? 'ERROR' : 'INFO';
  const line = { traceId, spanId, timeUnixNano: endTimeUnixNano, severityText, body: { stringValue: hop.line } };
  telemetry.resourceSpans.push({ resource, scopeSpans: [{ spans: [span] }] });
  telemetry.resourceLogs.push({ resource, scopeLogs: [{ logRecords: [line] }] });
  for (const call of hop.calls ?? []) record(telemetry, call, at + 2, traceId, spanId);
}
