import { z } from 'zod';
import { plural } from '#libs/contracts';
import type { Discovery, PollContext } from '../poll-connector.js';
import { likelyEntity, proposeLabels } from '../shared/entity.js';
import { parseGiven } from '../shared/settings.js';
import { describeTable, dsnSchema, reading } from './connection.js';

const givenSchema = z.object({ dsn: dsnSchema, table: z.string().optional() });

/** The tables that the role may read, or with `table`, a config for that one. */
export function discover(given: object, { signal }: PollContext): Promise<Discovery> {
  const { dsn, table } = parseGiven(givenSchema, given);
  return reading(dsn, signal, async (client) => {
    if (!table) {
      const { rows } = await client.query<{ name: string }>(
        `select format('%I.%I', table_schema, table_name)::regclass::text as name from information_schema.tables
         where table_schema not in ('pg_catalog', 'information_schema') and has_schema_privilege(table_schema, 'usage')
         order by 1 limit 1000`,
      );
      return { summary: plural(rows.length, 'table'), tables: rows.map(({ name }) => name) };
    }
    const { columns } = await describeTable(client, table);
    const names = columns.map(({ name }) => name);
    const times = columns.filter(({ type }) => type.startsWith('timestamp')).map(({ name }) => name);
    const serial = columns.find(({ type, is_key }) => is_key && /^(integer|bigint)$/.test(type))?.name;
    const changed = times.find((name) => /updated|modified/i.test(name));
    const cursor_column = changed ?? serial ?? times[0];
    const key = likelyEntity(names) ?? names.find((name) => name.endsWith('_id') && name !== serial);
    const labels = proposeLabels(
      names.filter((name) => /^(status|state|type)$/.test(name)),
      key,
    );
    return {
      summary: `${plural(columns.length, 'column')}, ${cursor_column ? `followed by ${cursor_column}` : 'and none that only grows'}`,
      columns: columns.map(({ name, type }) => ({ name, type })),
      proposed_config: { table, cursor_column, time_column: changed ?? times[0], labels },
    };
  });
}
