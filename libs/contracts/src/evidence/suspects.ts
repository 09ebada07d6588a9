import { z } from 'zod';
import { comparisonSchema, fieldNameSchema } from './selector.js';

export const suspectsRequestSchema = comparisonSchema.extend({
  by: fieldNameSchema.describe('The label that names the candidates, such as service or host.'),
});
export type SuspectsRequest = z.infer<typeof suspectsRequestSchema>;

export const suspectSchema = z
  .object({
    value: z.string(),
    score: z.number().describe('Only the order means something.'),
    reasons: z.array(z.string()).describe('Strongest first.'),
    evidence: z.array(z.number()).describe('The ids of the events that the reasons name.'),
  })
  .meta({ id: 'Suspect' });
export type Suspect = z.infer<typeof suspectSchema>;

export const suspectsResultSchema = z
  .object({ items: z.array(suspectSchema).describe('Likeliest first.'), text: z.string() })
  .meta({ id: 'Suspects' });
export type SuspectsResult = z.infer<typeof suspectsResultSchema>;
