/** The SDKs never take their listener off a signal, so each request gets one of its own that follows the run's. */
export function ownSignal(signal: AbortSignal): AbortSignal {
  return AbortSignal.any([signal]);
}
