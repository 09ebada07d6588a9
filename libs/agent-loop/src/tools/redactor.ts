const HIDDEN = '[masked]';
/** Anything shorter would match ordinary words. */
const SHORTEST = 4;
/** A short value that is only maybe a secret, such as the key `ollama`, is likelier a word that the evidence needs. */
const SHORTEST_IF_UNSURE = 8;

export type Redact = (text: string) => string;

/** Hides known secrets wherever they are echoed: whole, without their scheme, or in a usual encoding. */
export function redactor(secrets: readonly string[], unsure: readonly (string | undefined)[]): Redact {
  const parts = [
    ...secrets.flatMap(partsOf).filter((part) => part.length >= SHORTEST),
    ...unsure.flatMap((value) => partsOf(value ?? '')).filter((part) => part.length >= SHORTEST_IF_UNSURE),
  ];
  const forms = [...new Set(parts.flatMap(encodingsOf))].sort((a, b) => b.length - a.length);
  return (text) => forms.reduce((hidden, form) => hidden.replaceAll(form, HIDDEN), text);
}

function partsOf(secret: string): string[] {
  const [, scheme = '', credential] = /^(\w+) +(\S+)$/.exec(secret) ?? [];
  if (!credential) return [secret];
  if (scheme.toLowerCase() !== 'basic') return [credential];
  const userAndPassword = Buffer.from(credential, 'base64').toString();
  return [credential, userAndPassword.slice(userAndPassword.indexOf(':') + 1)];
}

function encodingsOf(secret: string): string[] {
  const inJson = JSON.stringify(secret).slice(1, -1);
  return [secret, inJson, encodeURIComponent(secret), Buffer.from(secret).toString('base64').replace(/=+$/, '')];
}
