import { note } from '../terminal/output.js';

/** `npm start` passes on a Ctrl-C that the terminal has already delivered, so one press can arrive twice. */
const ECHO_MS = 1000;

/** Aborts when the process is asked to stop. Asking again ends it at once, which loses nothing that was stored. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let askedAt = Infinity;
  const ask = (): void => {
    if (Date.now() - askedAt > ECHO_MS) process.exit(130);
    if (controller.signal.aborted) return;
    askedAt = Date.now();
    note('Stopping...');
    controller.abort();
  };
  process.on('SIGINT', ask).on('SIGTERM', ask).on('SIGHUP', ask);
  return controller.signal;
}
