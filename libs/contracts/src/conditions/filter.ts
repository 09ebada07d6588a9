import { z } from 'zod';
import { cleanText } from '../basics/index.js';
import { fieldNameSchema, lowerCased } from './spellings.js';

export const FILTER_OPS = ['eq', 'neq', 'contains', 'in', 'gt', 'gte', 'lt', 'lte'] as const;
export type FilterOp = (typeof FILTER_OPS)[number];

const scalar = z.union([z.string().max(4096).overwrite(cleanText), z.number(), z.boolean()]);

export const filterSchema = z
  .strictObject({
    field: fieldNameSchema.describe('A label, or event_type, source, text or key_value.'),
    op: z
      .preprocess(lowerCased, z.enum(FILTER_OPS, { error: `must be one of ${FILTER_OPS.join(', ')}` }))
      .describe('contains and in ignore case. An event without the label never matches, even for neq.'),
    value: z.union([scalar, z.array(scalar)], { error: 'must be a text, a number or, for op "in", a list of them' }),
  })
  .superRefine(({ op, value }, context) => {
    const message = valueFault(op, value);
    if (message) context.addIssue({ code: 'custom', path: ['value'], message });
  });
export type Filter = z.infer<typeof filterSchema>;

function valueFault(op: FilterOp, value: unknown): string | undefined {
  if (op === 'in') {
    const fits = Array.isArray(value) && value.length >= 1 && value.length <= 100;
    return fits ? undefined : 'must be a list of 1 to 100 values for op "in"';
  }
  if (Array.isArray(value)) return `must be one value for op "${op}"; a list needs op "in"`;
  if (op === 'eq' || op === 'neq' || op === 'contains') return undefined;
  const isNumber = typeof value !== 'boolean' && String(value).trim() !== '' && Number.isFinite(Number(value));
  return isNumber ? undefined : `must be a number for op "${op}"`;
}
