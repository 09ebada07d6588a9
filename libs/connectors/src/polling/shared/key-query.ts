const PLACEHOLDER = '{key}';

/** A comment, or a string in any of the three quotes that PromQL and LogQL have. */
const TOKEN = /#[^\n]*|"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|`[^`]*`?/gs;
const REGEX_OPERATOR = /([=!|]~|regexp)$/;

/** Puts an entity's key into a query as text: it can end no string, and in a regular expression it matches itself. */
export function withKey(query: string, key: string): string {
  let [end, isRegex, before] = [0, false, ''];
  return query.replace(TOKEN, (token, start: number) => {
    before = (before + query.slice(end, start)).trim();
    end = start + token.length;
    if (token.startsWith('#')) return token;
    // In `|~ "a" or "b"`, the operator holds for both.
    if (before !== 'or') isRegex = REGEX_OPERATOR.test(before);
    before = '';
    if (!token.includes(PLACEHOLDER)) return token;
    const text = isRegex ? key.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&') : key;
    // Nothing can be escaped between backticks, so such a string is written again in double quotes.
    if (token.startsWith('`')) return JSON.stringify(token.slice(1, -1).split(PLACEHOLDER).join(text));
    const escaped = JSON.stringify(text).slice(1, -1);
    const inSingleQuotes = escaped.replaceAll('\\"', '"').replaceAll("'", "\\'");
    return token.split(PLACEHOLDER).join(token.startsWith("'") ? inSingleQuotes : escaped);
  });
}

export function keyQueryFault(query: string): string | undefined {
  const strings = (query.match(TOKEN) ?? []).filter((token) => !token.startsWith('#'));
  const quoted = strings.some((token) => token.includes(PLACEHOLDER));
  if (quoted && !query.replace(TOKEN, '').includes(PLACEHOLDER)) return undefined;
  return 'must have {key} inside quotes and nowhere else, as in {host="{key}"}';
}
