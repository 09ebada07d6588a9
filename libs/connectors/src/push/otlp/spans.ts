import { type Draft, parseTime, textOf } from '../../core/index.js';
import { attributesOf, enumOf, idOf, listOf, millisecondsBetween, nanosOf } from './values.js';
import type { Origin, Span } from './wire.js';

const KINDS = ['UNSPECIFIED', 'INTERNAL', 'SERVER', 'CLIENT', 'PRODUCER', 'CONSUMER'];
const STATUSES = ['UNSET', 'OK', 'ERROR'];

export function spanDraft(span: Span, origin: Origin): Draft {
  const attributes = attributesOf(span.attributes);
  const name = textOf(span.name) ?? 'span';
  const [traceId, spanId, parentSpanId] = [idOf(span.traceId), idOf(span.spanId), idOf(span.parentSpanId)];
  const [startTimeUnixNano, endTimeUnixNano] = [nanosOf(span.startTimeUnixNano), nanosOf(span.endTimeUnixNano)];
  const duration_ms = millisecondsBetween(startTimeUnixNano, endTimeUnixNano);
  const status = { code: enumOf(span.status?.code, STATUSES), message: textOf(span.status?.message) };
  const failed = STATUSES[status.code] === 'ERROR';
  const events = listOf(span.events).map((event) => ({
    timeUnixNano: nanosOf(event.timeUnixNano),
    name: event.name,
    attributes: attributesOf(event.attributes),
  }));
  const links = listOf(span.links).map((link) => ({
    traceId: idOf(link.traceId),
    spanId: idOf(link.spanId),
    attributes: attributesOf(link.attributes),
  }));
  const reason = status.message ?? events.map((event) => textOf(event.attributes['exception.message'])).find(Boolean);
  const took = duration_ms === undefined ? '' : ` (${duration_ms.toFixed(1)}ms)`;
  return {
    kind: 'span',
    key: origin.key,
    type: 'span',
    text: `${name}${took}${failed ? ' ERROR' : ''}${failed && reason ? `: ${reason}` : ''}`,
    labels: failed ? { ...origin.labels, level: 'error' } : origin.labels,
    numbers: duration_ms === undefined ? undefined : { duration_ms },
    at: parseTime(startTimeUnixNano),
    span: traceId ? { traceId, spanId, parentId: parentSpanId } : undefined,
    payload: origin.payloadOf({
      traceId,
      spanId,
      parentSpanId,
      name,
      kind: enumOf(span.kind, KINDS),
      startTimeUnixNano,
      endTimeUnixNano,
      attributes,
      status,
      events: events.length > 0 ? events : undefined,
      links: links.length > 0 ? links : undefined,
    }),
    fields: { resourceAttributes: origin.resourceAttributes, attributes, name, duration_ms },
  };
}
