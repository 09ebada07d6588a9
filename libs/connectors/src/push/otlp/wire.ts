// OTLP's messages, as both its JSON and a protobuf decoder give them. Nothing in them can be relied on to be there.

export const OTLP_SIGNALS = ['logs', 'traces', 'metrics'] as const;
export type OtlpSignal = (typeof OTLP_SIGNALS)[number];

/** Digits in JSON, two halves from protobuf. */
export type Int64 = string | number | { low: number; high: number; unsigned: boolean };
/** Hex in JSON, bytes from protobuf. */
export type Id = string | Buffer;

export interface AnyValue {
  stringValue?: string | null;
  boolValue?: boolean | null;
  intValue?: Int64 | null;
  doubleValue?: number | string | null;
  bytesValue?: Id | null;
  arrayValue?: { values?: AnyValue[] } | null;
  kvlistValue?: { values?: KeyValue[] } | null;
}

export interface KeyValue {
  key?: string;
  value?: AnyValue;
}

export interface LogRecord {
  timeUnixNano?: Int64;
  observedTimeUnixNano?: Int64;
  severityNumber?: number | string;
  severityText?: string;
  eventName?: string;
  body?: AnyValue;
  attributes?: KeyValue[];
  traceId?: Id;
  spanId?: Id;
}

export interface Span {
  traceId?: Id;
  spanId?: Id;
  parentSpanId?: Id;
  name?: string;
  kind?: number | string;
  startTimeUnixNano?: Int64;
  endTimeUnixNano?: Int64;
  attributes?: KeyValue[];
  events?: { timeUnixNano?: Int64; name?: string; attributes?: KeyValue[] }[];
  links?: { traceId?: Id; spanId?: Id; attributes?: KeyValue[] }[];
  status?: { code?: number | string; message?: string } | null;
}

export interface DataPoint {
  attributes?: KeyValue[];
  startTimeUnixNano?: Int64;
  timeUnixNano?: Int64;
  asDouble?: number | string | null;
  asInt?: Int64 | null;
  count?: Int64;
  sum?: number | null;
  min?: number | null;
  max?: number | null;
  bucketCounts?: Int64[];
  explicitBounds?: number[];
  scale?: number;
  zeroCount?: Int64;
  positive?: { offset?: number; bucketCounts?: Int64[] } | null;
  negative?: { offset?: number; bucketCounts?: Int64[] } | null;
  quantileValues?: { quantile?: number; value?: number }[];
  flags?: number;
}

export interface Series {
  dataPoints?: DataPoint[];
  aggregationTemporality?: number | string;
  isMonotonic?: boolean;
}

export const METRIC_TYPES = ['gauge', 'sum', 'histogram', 'exponentialHistogram', 'summary'] as const;
export type Metric = { name?: string; unit?: string } & Partial<Record<(typeof METRIC_TYPES)[number], Series | null>>;

/** What the records of one resource and scope share. */
export interface Origin {
  key: string;
  labels: Record<string, string>;
  resourceAttributes: Record<string, unknown>;
  /** Adds the resource and scope to a record, as JSON. */
  payloadOf(record: object): string;
}
