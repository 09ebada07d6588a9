import type { ReactNode } from 'react';
import { Paged } from './pager.js';

interface TableProps<Row> {
  label: string;
  rows: Row[];
  rowKey: (row: Row, index: number) => string | number;
  /** By heading, in order. */
  columns: Record<string, (row: Row) => ReactNode>;
  empty: ReactNode;
}

/** On a phone, each row becomes a block of labelled values. */
export function Table<Row>({ label, rows, rowKey, columns, empty }: TableProps<Row>): ReactNode {
  if (rows.length === 0) return empty;
  const shown = Object.entries(columns).map(([heading, cell]) => ({ heading, cell }));
  return (
    <div className="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {shown.map(({ heading }) => (
              <th key={heading} scope="col" data-column={heading}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowKey(row, index)}>
              {shown.map(({ heading, cell }) => (
                <td key={heading} data-column={heading}>
                  <div>{cell(row)}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** For a list that the API gives whole. */
export function PagedTable<Row>({ rows, ...table }: TableProps<Row>): ReactNode {
  return <Paged items={rows}>{(page) => <Table {...table} rows={page} />}</Paged>;
}
