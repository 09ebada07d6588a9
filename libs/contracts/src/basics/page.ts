import { z } from 'zod';

const MOST_IN_A_PAGE = 1000;

export const pageQuerySchema = z.object({
  limit: z.coerce
    .number()
    .int()
    .min(1)
    .default(50)
    .transform((limit) => Math.min(limit, MOST_IN_A_PAGE)),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'must be the `next` of an earlier page')
    .optional(),
});
export type PageQuery = z.infer<typeof pageQuerySchema>;

/** The filters that the lists of firings, runs, findings and approvals share. */
export const listQuerySchema = pageQuerySchema.extend({
  agent: z.string().optional(),
  trigger: z.string().optional(),
  key: z.string().optional(),
  project: z.string().optional(),
});
export type ListQuery = z.infer<typeof listQuerySchema>;

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}

export const okSchema = z.object({ ok: z.literal(true) });
export type Ok = z.infer<typeof okSchema>;
