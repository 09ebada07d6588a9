import type { DockerEnvironment, ProposedSource } from '#libs/contracts';
import type { PollContext } from '../poll-connector.js';
import { proposeLabels } from '../shared/entity.js';
import { type Container, listContainers } from './engine.js';

const PROMETHEUS_PORT = 9090;

export function proposeLogSource({ name, service, image, composeFiles }: Container): ProposedSource {
  return {
    connector: 'docker_logs',
    name: `${service.replace(/[^\w-]/g, '_')}_logs`,
    config: {
      container: service,
      compose_file: composeFiles[0],
      labels: [{ name: 'service', const: service, primary: true }],
    },
    summary: `The logs of ${service} (${image})`,
    preselect: true,
    from: `container ${name}`,
  };
}

function proposeMetricSource({ name, image, ports }: Container): ProposedSource[] {
  const port = ports.find(({ PrivatePort, PublicPort }) => PrivatePort === PROMETHEUS_PORT && PublicPort)?.PublicPort;
  if (!port || !image.includes('prometheus')) return [];
  const url = `http://localhost:${port}`;
  const config = { url, queries: [{ promql: 'up', by_name: true }], labels: proposeLabels(['job'], 'instance') };
  const summary = `Which targets of the Prometheus at ${url} are up`;
  return [{ connector: 'prometheus', name: 'metrics', config, summary, preselect: true, from: `container ${name}` }];
}

/** A source for each running service's logs, and one for a Prometheus with a published port. */
export async function discoverDocker(context: PollContext): Promise<DockerEnvironment> {
  const running = (await listContainers(context)).filter((container) => container.running);
  const all = [...running.map(proposeLogSource), ...running.flatMap(proposeMetricSource)];
  const proposed_sources = [...new Map(all.map((source) => [source.name, source])).values()];
  return {
    provider: 'docker',
    summary: { containers: running.length, proposed: proposed_sources.length },
    containers: running.map(({ name, service, image }) => ({ name, service, image })),
    proposed_sources,
  };
}
