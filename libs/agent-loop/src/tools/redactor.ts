import type { Provider } from '#libs/contracts';

const HIDDEN = '[masked]';
/** Anything shorter would match ordinary words. */
const SHORTEST = 4;
/** Local servers take a word such as `ollama` for a key, which is no secret and may well be in the evidence. */
const SHORTEST_REAL_KEY = 8;

export type Redact = (text: string) => string;

/** Hides known secrets wherever they are echoed: whole, without their scheme, or in a usual encoding. */
export function redactor(secrets: readonly string[]): Redact {
  const forms = [...new Set(secrets.flatMap(partsOf).flatMap(encodingsOf))]
    .filter((form) => form.length >= SHORTEST)
    .sort((a, b) => b.length - a.length);
  return (text) => forms.reduce((hidden, form) => hidden.replaceAll(form, HIDDEN), text);
}

/** `redactor`, for a provider's credentials too. */
export function redactorFor({ api_key = '', auth_token = '' }: Provider, secrets: readonly string[]): Redact {
  return redactor([...secrets, ...[api_key, auth_token].filter((key) => key.length >= SHORTEST_REAL_KEY)]);
}

function partsOf(secret: string): string[] {
  const [, scheme = '', credential] = /^(\w+) +(\S+)$/.exec(secret) ?? [];
  if (!credential) return [secret];
  if (scheme.toLowerCase() !== 'basic') return [credential];
  const userAndPassword = Buffer.from(credential, 'base64').toString();
  return [credential, userAndPassword.slice(userAndPassword.indexOf(':') + 1)];
}

function encodingsOf(secret: string): string[] {
  if (secret.length < SHORTEST) return [];
  const inJson = JSON.stringify(secret).slice(1, -1);
  return [secret, inJson, encodeURIComponent(secret), Buffer.from(secret).toString('base64').replace(/=+$/, '')];
}
