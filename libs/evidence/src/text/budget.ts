import type { Shown } from '#libs/contracts';

export interface Part {
  heading?: string;
  /** Most important first. */
  lines: Shown[];
  /** Its claim on the space when not everything fits. */
  weight: number;
}

/**
 * How many lines of each part fit in `room` characters. The part that is furthest below its share adds the next line,
 * so a short part is shown whole and what it leaves goes to the others. A part stops at its first line that is too long.
 */
export function fit(parts: Part[], room: number): number[] {
  const states = parts.map((part) => ({ part, shown: 0, used: 0, open: part.lines.length > 0 }));
  let left = room;
  for (let open = states.filter((state) => state.open); open.length > 0; open = open.filter((state) => state.open)) {
    const state = open.reduce((a, b) => (b.used / b.part.weight < a.used / a.part.weight ? b : a));
    const { heading, lines } = state.part;
    const cost = lines[state.shown]!.text.length + 1 + (state.shown === 0 && heading ? heading.length + 2 : 0);
    state.open = cost <= left && state.shown + 1 < lines.length;
    if (cost > left) continue;
    left -= cost;
    state.used += cost;
    state.shown++;
  }
  return states.map(({ shown }) => shown);
}

/** The lines that fit, each part after an empty line and its heading. */
export function render(parts: Part[], counts: number[]): Shown {
  const lines = parts.flatMap(({ heading, lines }, index) => {
    const shown = lines.slice(0, counts[index]);
    return shown.length > 0 && heading ? [plain(`\n${heading}`), ...shown] : shown;
  });
  return { text: lines.map(({ text }) => text).join('\n'), ids: [...new Set(lines.flatMap(({ ids }) => ids))] };
}

export function plain(text: string): Shown {
  return { text, ids: [] };
}

/** A line about one event, which a finding can cite by the id it starts with. */
export function cited({ id }: { id: number }, text: string): Shown {
  return { text: `#${id} ${text}`, ids: [id] };
}
