import type { ReactNode } from 'react';
import {
  Bar,
  CartesianGrid,
  ComposedChart,
  Line,
  ReferenceLine,
  ResponsiveContainer,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import type { Schemas } from '../api/client.js';
import { formatDayAndMinute, formatMinute, formatNumber, formatSecond, inWords } from '../lib/format.js';
import { Status, type Tone } from '../ui/badge.js';
import { EventLink } from '../ui/links.js';

interface Point {
  at: number;
  value: number;
  /** The part of a bar that is errors. */
  errors?: number;
}

interface Mark {
  at: number;
  label: string;
  tone: Exclude<Tone, 'plain'>;
  event?: number;
}

export interface TimeChartProps {
  title: string;
  range: [since: number, until: number];
  shape: 'line' | 'bars';
  points: Point[];
  limit?: { value: number; label: string };
  trend?: Point[];
  marks: Mark[];
  onPick?: (at: number) => void;
}

const MOST_CHANGES = 8;
const AXIS = { tick: { fill: 'var(--muted)' }, tickLine: false, axisLine: false };
const STILL = { isAnimationActive: false };
const compact = (value: number): string =>
  value.toLocaleString('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

/** With `entity`, a change of another one says whose it is. */
export function changeMarks(changes: Schemas['BriefEvent'][], entity?: string): Mark[] {
  const labelOf = (type: string, key: string): string => inWords(type) + (entity && key !== entity ? ` of ${key}` : '');
  return changes
    .map(({ id, at, type, key }): Mark => ({ at: Date.parse(at), label: labelOf(type, key), tone: 'warn', event: id }))
    .sort((a, b) => a.at - b.at)
    .slice(-MOST_CHANGES);
}

const TICK_SECONDS = [2, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21_600, 43_200, 86_400, 259_200, 604_800];
const MOST_TICKS = 7;

/** Times on the reader's clock that are easy to read, such as each full hour. */
function roundTimes(since: number, until: number): number[] {
  const least = (until - since) / MOST_TICKS;
  const step = TICK_SECONDS.map((seconds) => seconds * 1000).find((ms) => ms >= least) ?? least;
  const offset = new Date(since).getTimezoneOffset() * 60_000;
  const first = Math.ceil((since - offset) / step) * step + offset;
  return Array.from({ length: Math.floor((until - first) / step) + 1 }, (_, index) => first + index * step);
}

export function TimeChart({
  title,
  range,
  shape,
  points,
  limit,
  trend = [],
  marks,
  onPick,
}: TimeChartProps): ReactNode {
  const [since, until] = [range[0], Math.max(range[1], trend.at(-1)?.at ?? 0)];
  const minutes = (until - since) / 60_000;
  const formatTime = minutes > 24 * 60 ? formatDayAndMinute : minutes > 10 ? formatMinute : formatSecond;
  const data = [
    ...points.map((point) => ({ ...point, rest: point.value - (point.errors ?? 0) })),
    ...trend.map(({ at, value }) => ({ at, trend: value })),
  ];
  const bar = onPick
    ? { ...STILL, cursor: 'zoom-in', onClick: ({ payload }: { payload?: Point }) => onPick(payload!.at) }
    : STILL;
  const ticks = roundTimes(since, until);
  return (
    <figure className="card chart">
      <figcaption className="row apart">
        <h2 className="small">{title}</h2>
        <span className="meta">
          {limit && <span>{limit.label}</span>}
          {trend.length > 0 && <span>Dashed: the trend</span>}
          {points.some(({ errors }) => errors) && <Status tone="bad">Errors</Status>}
          {marks.map(({ at, label, tone, event }, index) => (
            <Status key={index} tone={tone}>
              {event ? <EventLink id={event}>{label}</EventLink> : label} {formatTime(at)}
            </Status>
          ))}
        </span>
      </figcaption>
      <div className="chart-area">
        <ResponsiveContainer>
          <ComposedChart title={title} data={data} barCategoryGap="8%" margin={{ top: 10, right: 8 }}>
            <CartesianGrid vertical={false} stroke="var(--line)" />
            <XAxis
              {...AXIS}
              dataKey="at"
              type="number"
              domain={[since, until]}
              allowDataOverflow
              ticks={ticks}
              tickFormatter={formatTime}
            />
            <YAxis
              {...AXIS}
              width={44}
              allowDecimals={points.some(({ value }) => !Number.isInteger(value))}
              domain={[shape === 'bars' ? 0 : 'auto', 'auto']}
              tickFormatter={compact}
            />
            <Tooltip
              {...STILL}
              cursor={{ stroke: 'var(--line-strong)' }}
              content={({ payload }) => <Tip point={payload[0]?.payload as Partial<Point> | undefined} />}
            />
            {shape === 'bars' ? (
              <>
                <Bar {...bar} dataKey="errors" stackId="all" fill="var(--bad)" />
                <Bar {...bar} dataKey="rest" stackId="all" fill="var(--accent)" fillOpacity={0.6} />
              </>
            ) : (
              <Line {...STILL} dataKey="value" stroke="var(--accent)" strokeWidth={2} dot={points.length < 20} />
            )}
            {trend.length > 0 && (
              <Line {...STILL} dataKey="trend" stroke="var(--accent)" strokeDasharray="5 4" dot={false} />
            )}
            {limit && (
              <ReferenceLine y={limit.value} ifOverflow="extendDomain" stroke="var(--muted)" strokeDasharray="2 3" />
            )}
            {marks.map(({ at, tone }, index) => (
              <ReferenceLine key={index} x={at} stroke={`var(--${tone})`} strokeWidth={1.5} />
            ))}
          </ComposedChart>
        </ResponsiveContainer>
      </div>
    </figure>
  );
}

function Tip({ point }: { point?: Partial<Point> }): ReactNode {
  if (point?.value === undefined) return null;
  return (
    <div className="chart-tip">
      <strong>{formatNumber(point.value)}</strong>
      {point.errors ? `, ${formatNumber(point.errors)} of them errors` : ''}
      <p className="muted">{formatDayAndMinute(point.at!)}</p>
    </div>
  );
}
