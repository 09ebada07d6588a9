const HIDDEN = '[masked]';
/** Anything shorter would match ordinary words. */
const SHORTEST = 4;
/** What local servers take for a key, such as `ollama` or `not-needed`, is no secret, and the evidence may need the word. */
const PLACEHOLDER = /^(.{0,7}|\D{0,15})$/;

export type Redact = (text: string) => string;

/** Hides known secrets wherever they are echoed: whole, without their scheme, or in a usual encoding. */
export function redactor(secrets: readonly string[], unsure: readonly (string | undefined)[]): Redact {
  const parts = [
    ...secrets.flatMap(partsOf).filter((part) => part.length >= SHORTEST),
    ...unsure.flatMap((value) => partsOf(value ?? '')).filter((part) => !PLACEHOLDER.test(part)),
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
