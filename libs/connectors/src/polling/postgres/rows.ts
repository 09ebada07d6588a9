import pg from 'pg';
import type { Column, Table } from './connection.js';

/** A row's place in the order of reading: its cursor value, then what tells apart the rows that share one. */
export type Position = [value: string, identity: string];

export interface Row {
  position: Position;
  json: string;
}

export interface Selection {
  table: Table;
  cursor: Column;
  columns: Column[];
  limit: number;
}

/** The rows after `from`, up to and including `to`. Values travel as text, which loses no digit or microsecond. */
export async function readRows(
  client: pg.Client,
  selection: Selection,
  from: Position | null,
  to?: Position,
): Promise<Row[]> {
  const list = (columns: Column[]): string => columns.map(({ name }) => `t.${pg.escapeIdentifier(name)}`).join(', ');
  const { table, columns, limit } = selection;
  const keys = table.columns.filter(({ is_key }) => is_key);
  const value = list([selection.cursor]);
  const identity = `${keys.length > 0 ? `row(${list(keys)})::text` : `md5(row(${list(columns)})::text)`} collate "C"`;
  const values: string[] = [];
  const bound = (position: Position, side: '>' | '<', inclusive: string): string => {
    const [first, second] = position.map((text) => `$${values.push(text)}`);
    return `and ${value} ${side}= ${first} and (${value} ${side} ${first} or ${identity} ${side}${inclusive} ${second})`;
  };
  const { rows } = await client.query<Row>(
    `select array[${value}::text, ${identity}] as position, (select to_json(picked)::text from (select ${list(columns)}) picked) as json
     from ${table.relation} t
     where ${value} is not null ${from ? bound(from, '>', '') : ''} ${to ? bound(to, '<', '=') : ''}
     order by ${value}, ${identity} fetch first ${limit} rows with ties`,
    values,
  );
  return rows;
}
