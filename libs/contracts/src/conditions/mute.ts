import { z } from 'zod';
import { cleanText, durationMs, labelValueSchema, parseDuration, timeSchema } from '../basics/index.js';
import { fieldNameSchema } from './spellings.js';

export const RETIRED = 'retired';

const UNTIL = 'must be "retired" or a time with its zone, such as 2027-01-31T06:00:00Z or 2027-01-31 07:00+01:00';
const TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|UTC|[+-]\d\d:?\d\d)$/;

function tidyUntil(text: string): string {
  const [, day, minute, second = ':00', zone = ''] = TIME.exec(text.toUpperCase()) ?? [];
  if (!day) return text.toLowerCase();
  return `${day}T${minute}${second}${zone.replace('UTC', 'Z').replace(/(\d\d)(\d\d)/, '$1:$2')}`;
}

const isoTime = z.iso.datetime({ offset: true });
const untilSchema = z
  .string({ error: UNTIL })
  .trim()
  .overwrite(tidyUntil)
  .refine((text) => text === RETIRED || isoTime.safeParse(text).success, UNTIL);

export const muteSchema = z.strictObject({
  match: z
    .record(fieldNameSchema, labelValueSchema.pipe(z.string().max(512).overwrite(cleanText)))
    .refine((match) => Object.keys(match).length > 0, 'must name at least one label, such as {host: db-7}')
    .describe('Labels that must all match. key_value is the entity, whichever label names it.'),
  until: untilSchema.describe('When the mute ends, or "retired": until the entity sends again.'),
  reason: z.string().trim().min(1, 'must say why').max(500).overwrite(cleanText).default('No reason was given.'),
});
export type Mute = z.infer<typeof muteSchema>;

/** A request happens once, so its `until` may also be a duration from now. */
export const newMuteSchema = muteSchema
  .extend({
    until: z
      .preprocess(
        (text) =>
          typeof text === 'string' && parseDuration(text)
            ? new Date(Date.now() + durationMs(text)).toISOString()
            : text,
        untilSchema,
      )
      .describe('A time with its zone, a duration from now such as 2h, or "retired".'),
  })
  .meta({ id: 'NewMute' });

export const muteViewSchema = z
  .object({
    id: z.string(),
    match: z.record(z.string(), z.string()),
    until: z.string(),
    reason: z.string(),
    active: z.boolean().describe('False once its time has passed, or a retired entity has sent again.'),
    created_at: timeSchema,
  })
  .meta({ id: 'Mute' });
export type MuteView = z.infer<typeof muteViewSchema>;
