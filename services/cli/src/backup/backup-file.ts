import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';

/** A backup is this header on one line, then what `pg_dump --format=custom` wrote. */
const headerSchema = z.object({
  firstlook_backup: z.literal(1),
  created_at: z.string(),
  /** The major version of the `pg_dump` that wrote it. An older `pg_restore` cannot read it. */
  pg_dump: z.number(),
  /** Those that Firstlook generated. What comes from the environment is its owner's to keep. */
  secrets: z.object({ auth_token: z.string().optional(), secret_key: z.string().optional() }),
});
export type BackupHeader = z.infer<typeof headerSchema>;

const MAX_HEADER_BYTES = 16_384;

export async function readHeader(file: string): Promise<{ header: BackupHeader; dumpStart: number }> {
  const start = await buffer(createReadStream(file, { end: MAX_HEADER_BYTES }));
  const dumpStart = start.indexOf('\n') + 1;
  try {
    return { header: headerSchema.parse(JSON.parse(start.toString('utf8', 0, dumpStart))), dumpStart };
  } catch {
    throw new Error(`${file} was not written by "firstlook backup".`);
  }
}
