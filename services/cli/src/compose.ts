import { type Config, createServer, type Service } from '#libs/platform';

const SERVICES: Record<string, () => Promise<{ service: Service }>> = {
  ingest: () => import('#services/ingest'),
  triggers: () => import('#services/triggers'),
  agents: () => import('#services/agents'),
  api: () => import('#services/api'),
  'mcp-gateway': () => import('#services/mcp-gateway'),
};

/** Runs services in this process until SIGINT or SIGTERM. */
export async function runServices(config: Config, names: string[] = Object.keys(SERVICES)): Promise<void> {
  const services = await Promise.all(names.map(async (name) => (await SERVICES[name]!()).service));
  const app = await createServer(config, services);
  await app.listen(config.port, config.host);
  await new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
  await app.close();
}
