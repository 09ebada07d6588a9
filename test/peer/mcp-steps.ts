const COUNT = { aggregate: 'count', predicate: '> 9', window: '1m' };
const NOWHERE = 'http://127.0.0.1:9';
const project = 'Payments';

const CALLS = [
  ['read', { selector: { service: 'web' } }],
  ['read', { selector: { service: 'web' }, include_payload: true, project: '' }],
  ['stats', { by: 'service', project }],
  ['catalog_list', {}],
  ['catalog_describe', { handle: 'trigger:errors' }],
  ['list_connectors', {}],
  ['list_sources', {}],
  ['source_fields', { name: 'alerts' }],
  ['remember', { key: 'db-1', content: 'Grew the disk.' }],
  ['create_source', { name: 'by-mcp', connector: 'webhook', config: {} }],
  ['test_source', { name: 'x', connector: 'loki', config: { url: NOWHERE, query: '{a="b"}' } }],
  ['create_trigger', { name: 'by-mcp', sources: ['by-mcp'], condition: COUNT }],
  ['update_trigger', { name: 'by-mcp', sources: ['by-mcp'], condition: COUNT, cooldown: '1h' }],
  ['subscribe', { trigger: 'by-mcp', url: NOWHERE }],
  ['list_projects', {}],
  ['join_project', { url: NOWHERE, project }],
  ['list_skills', { project }],
  ['get_skill', { name: 'free-disk', project }],
  ['record_finding', { entity: 'pay', finding: 'Fixed.', verdict: 'resolved', headline: 'Fixed', project }],
  ['list_findings', { entity: 'pay', project }],
  ['project_timeline', { project }],
] as const;

/** Not called: they would look at this machine's Docker, or need a system to look at. */
const ONLY_LISTED = ['discover_source', 'discover_docker'];

export async function mcpSteps(mcp, record) {
  const { tools } = await mcp.listTools();
  for (const name of new Set([...CALLS.map(([tool]) => tool), ...ONLY_LISTED])) {
    const { properties = {}, required = [] } = tools.find((tool) => tool.name === name)?.inputSchema ?? {};
    // What a caller may leave out matters, and any value that stands for "left out" does not.
    const takes = Object.entries<any>(properties).map(([key, { default: value }]) => [
      key,
      required.includes(key) ? 'needed' : value || 'optional',
    ]);
    record(`MCP ${name} arguments`, 200, Object.fromEntries(takes));
  }
  for (const [index, [name, args]] of CALLS.entries()) {
    const { content, isError } = await mcp.callTool({ name, arguments: args });
    const [{ text }] = content;
    record(`MCP ${name} #${index}`, isError ? 400 : 200, /^[[{]/.test(text) ? JSON.parse(text) : { text });
  }
}
