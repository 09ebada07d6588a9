/** Control characters but tab and newline, and the marks that reorder text. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202A-\u202E\u2066-\u2069]/gu;

/** Shows what a terminal would obey as `\u001b`. That is JSON's own spelling, so JSON keeps its meaning. */
export function harmless(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A command's result, on standard output. */
export function print(text: string): void {
  process.stdout.write(`${harmless(text)}\n`);
}

/** Progress, warnings and errors, on standard error. */
export function note(text: string): void {
  process.stderr.write(`${harmless(text)}\n`);
}

/** The data itself under `--json`, otherwise its description. */
export function show(options: { json?: boolean }, data: unknown, description: string): void {
  print(options.json ? JSON.stringify(data, null, 2) : description);
}

const PROGRESS_MS = 10_000;

/** Announces slow work, and keeps saying that it goes on. */
export async function step<Result>(doing: string, work: () => Promise<Result>): Promise<Result> {
  const started = Date.now();
  note(`${doing}...`);
  const timer = setInterval(() => note(`  still at it (${Math.round((Date.now() - started) / 1000)} s)`), PROGRESS_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}
