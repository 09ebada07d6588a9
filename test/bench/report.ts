const number = (value) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });

/** Prints a row of the Markdown table as soon as it is measured. A goal is `{atLeast}` or `{atMost}`. */
export function report(work, value, unit, goal = undefined, note = '') {
  const { atLeast = -Infinity, atMost = Infinity } = goal ?? {};
  const target = goal ? (goal.atMost ? `≤ ${number(atMost)}` : `≥ ${number(atLeast)}`) : '';
  const verdict = goal ? (value >= atLeast && value <= atMost ? 'met' : '**missed**') : '';
  console.log(`| ${work} | ${number(value)} ${unit}${note && ` (${note})`} | ${target} | ${verdict} |`);
}

export const perSecond = (rate) => `${number(rate)}/s`;

export function printHeader() {
  console.log('| Work | Measured | Target | |\n|---|---|---|---|');
}
