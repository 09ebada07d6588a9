import { assertFewEnough, type Draft, numberOf, parseTime, textOf, textsOf } from '../../core/index.js';
import { amountOf, attributesOf, enumOf, listOf, nanosOf } from './values.js';
import { type DataPoint, type Int64, type Metric, METRIC_TYPES, type Origin } from './wire.js';

const TEMPORALITIES = ['UNSPECIFIED', 'DELTA', 'CUMULATIVE'];
const NO_RECORDED_VALUE = 1;

/** One draft for each data point that has a value. A distribution's value is its count. */
export function metricDrafts(metric: Metric, origin: Origin): Draft[] {
  const metricType = METRIC_TYPES.find((type) => metric[type]);
  if (!metricType) return [];
  const { dataPoints, aggregationTemporality, isMonotonic } = metric[metricType]!;
  const [metricName, unit] = [textOf(metric.name) ?? 'metric', textOf(metric.unit)];
  const isDistribution = metricType !== 'gauge' && metricType !== 'sum';
  const sinceStart =
    metricType === 'summary' || TEMPORALITIES[enumOf(aggregationTemporality, TEMPORALITIES)] === 'CUMULATIVE';
  const onlyRises = sinceStart && (isDistribution || isMonotonic);
  const points = listOf(dataPoints);
  assertFewEnough(points.length);
  return points.flatMap((point): Draft[] => {
    const value = isDistribution ? (amountOf(point.count) ?? 0) : (numberOf(point.asDouble) ?? amountOf(point.asInt));
    if (value === undefined || (numberOf(point.flags) ?? 0) & NO_RECORDED_VALUE) return [];
    const attributes = attributesOf(point.attributes);
    const sum = isDistribution ? numberOf(point.sum) : undefined;
    const numbers = {
      value,
      ...(sum !== undefined && { sum }),
      ...(sum !== undefined && value > 0 && { mean: sum / value }),
    };
    const times = { startTimeUnixNano: nanosOf(point.startTimeUnixNano), timeUnixNano: nanosOf(point.timeUnixNano) };
    const reading = isDistribution ? { count: value, sum, ...distributionOf(point) } : { value };
    return [
      {
        kind: 'metric',
        key: origin.key,
        type: metricName,
        text: `${metricName}=${value}${unit ? ` ${unit}` : ''}`,
        labels: { ...seriesLabels(attributes), ...origin.labels, ...(onlyRises && { temporality: 'cumulative' }) },
        numbers,
        at: parseTime(times.timeUnixNano),
        payload: origin.payloadOf({ metricType, metricName, unit, attributes, ...times, ...reading }),
        fields: { resourceAttributes: origin.resourceAttributes, attributes, metricName, ...numbers },
      },
    ];
  });
}

/** A point's attributes tell its series from the metric's others. */
function seriesLabels(attributes: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(textsOf(attributes)).map(([name, text]) => [name.replace(/\W/g, '_'), text]),
  );
}

function distributionOf(point: DataPoint): object {
  const counts = (list: Int64[] | undefined): unknown =>
    Array.isArray(list) && list.length > 0 ? list.map(amountOf) : undefined;
  const side = (buckets: DataPoint['positive']): unknown =>
    buckets ? { offset: buckets.offset, bucketCounts: counts(buckets.bucketCounts) } : undefined;
  const quantiles = listOf(point.quantileValues).map(({ quantile = 0, value = 0 }) => ({ quantile, value }));
  return {
    min: numberOf(point.min),
    max: numberOf(point.max),
    bucketCounts: counts(point.bucketCounts),
    explicitBounds: counts(point.explicitBounds),
    scale: point.scale,
    zeroCount: amountOf(point.zeroCount),
    positive: side(point.positive),
    negative: side(point.negative),
    quantileValues: quantiles.length > 0 ? quantiles : undefined,
  };
}
