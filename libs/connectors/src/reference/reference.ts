import { z } from 'zod';
import { labelNameSchema, labelValueSchema, type Source } from '#libs/contracts';
import { configOf, type Connector, type Draft, textsOf, UNKNOWN_KEY } from '../core/index.js';

const attachmentSchema = z.strictObject({
  name: labelValueSchema.describe("The document's title."),
  content: z.string().describe('Its whole text.'),
  format: z.enum(['txt', 'md', 'json', 'csv', '']).default('txt'),
  labels: z.record(labelNameSchema, labelValueSchema).default({}).describe('The entities that it is attached to.'),
});

const config = z.strictObject({ attachments: z.array(attachmentSchema) });

export const reference: Connector<z.infer<typeof config>> = {
  name: 'reference',
  mode: 'static',
  description: 'Runbooks and other documents, attached to entities by label and shown whatever the window.',
  config,
};

export function readAttachments(source: Source): Draft[] {
  return configOf(reference, source).attachments.map((attachment) => {
    const labels = textsOf(attachment.labels);
    return {
      kind: 'reference',
      key: Object.values(labels)[0] ?? UNKNOWN_KEY,
      type: 'reference',
      text: `${attachment.name} (${attachment.format || 'txt'})\n${attachment.content}`,
      labels,
      payload: JSON.stringify(attachment),
      fields: { ...attachment, ...labels },
    };
  });
}
