/** What both APIs ask of a list of tools, given as `[name, schema]`. */
export function toolsFault(tools) {
  const names = tools.map(([name]) => name);
  if (new Set(names).size < names.length) return 'tools: names must be unique';
  for (const [name, schema] of tools) {
    if (!/^[\w-]{1,64}$/.test(name)) return `tools: ${name} is not a valid name`;
    if (schema?.type !== 'object') return `tools: the schema of ${name} must have the type object`;
    if (schema.oneOf || schema.anyOf || schema.allOf)
      return `tools: ${name} has oneOf, anyOf or allOf at the top level`;
  }
}

export function hasLoneSurrogate(body) {
  return /(?<!\\)\\ud[89a-f][0-9a-f]{2}/.test(JSON.stringify(body));
}

export function textOf(content) {
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join('\n');
  return typeof content === 'string' ? content : (content?.text ?? (content?.content ? textOf(content.content) : ''));
}
