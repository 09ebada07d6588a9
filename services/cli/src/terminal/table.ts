import { cutText, oneLine } from '#libs/contracts';
import { harmless } from './output.js';

export type Cell = string | number | null | undefined;

const MAX_CELL = 60;

/** Aligned columns. A cell is one line, so no value can pass for a row, and only the last column is never cut. */
export function table(rows: Cell[][]): string {
  const cells = rows.map((row) =>
    row.map((value, column) => {
      const text = harmless(oneLine(String(value ?? '-')));
      return column < row.length - 1 ? cutText(text, MAX_CELL) : text;
    }),
  );
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

/** Sets text that others wrote apart from our own lines. */
export function indent(text: string): string {
  return text.replace(/^/gm, '  ');
}

export function roughly(seconds: number): string {
  const [size, unit] = (
    [
      [86_400, 'd'],
      [3600, 'h'],
      [60, 'm'],
    ] as const
  ).find(([size]) => seconds >= size) ?? [1, 's'];
  return `${Math.max(0, Math.floor(seconds / size))}${unit}`;
}

export function secondsSince(time: string | Date): number {
  return (Date.now() - new Date(time).getTime()) / 1000;
}
