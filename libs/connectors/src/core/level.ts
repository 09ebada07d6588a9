const LEVELS = new Map(
  Object.entries({
    trace: 'trace trc finest finer',
    debug: 'debug dbg fine verbose',
    info: 'info inf information informational notice',
    warn: 'warn wrn warning',
    error: 'error err severe',
    fatal: 'fatal ftl critical crit panic alert emerg emergency',
  }).flatMap(([level, spellings]) => spellings.split(' ').map((spelling) => [spelling, level] as const)),
);

/** `trace`, `debug`, `info`, `warn`, `error` or `fatal`, from the words that loggers use. */
export function levelOf(word: unknown): string | undefined {
  return typeof word === 'string' ? LEVELS.get(word.trim().toLowerCase()) : undefined;
}
