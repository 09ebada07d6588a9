import { type OutboundRequest, type OutboundResponse, requestHttp } from '#libs/platform';
import { itemsOf, urlUnder } from '../shared/http.js';
import type { PollContext } from '../poll-connector.js';

export interface Container {
  id: string;
  name: string;
  image: string;
  running: boolean;
  /** Its Compose service, or else its name. */
  service: string;
  composeFiles: string[];
  ports: { PrivatePort: number; PublicPort?: number }[];
}

interface Listed {
  Id: string;
  Names: string[];
  Image: string;
  State: string;
  Labels?: Record<string, string> | null;
  Ports?: Container['ports'] | null;
}

/** The Docker Engine API, at `DOCKER_HOST` or the usual socket. */
export function askEngine(
  { settings, signal }: PollContext,
  path: string,
  query: Record<string, string | number>,
  limits: OutboundRequest = {},
): Promise<OutboundResponse> {
  const { docker_host = 'unix:///var/run/docker.sock' } = settings;
  const [scheme, address = ''] = docker_host.split('://');
  if (!['unix', 'tcp', 'http'].includes(scheme!)) throw new Error('DOCKER_HOST must start with unix:// or tcp://');
  const socketPath = scheme === 'unix' ? address : undefined;
  return requestHttp(urlUnder(`http://${socketPath ? 'docker' : address}`, path, query), {
    ...limits,
    socketPath,
    signal,
  });
}

export async function listContainers(context: PollContext): Promise<Container[]> {
  return itemsOf(await askEngine(context, '/containers/json', { all: 1 })).map(({ fields }) => {
    const { Id, Names, Image, State, Labels, Ports } = fields as unknown as Listed;
    // A linked container is also listed under names such as /web/db.
    const name = Names.find((each) => each.lastIndexOf('/') === 0)?.slice(1) ?? Id;
    return {
      id: Id,
      name,
      image: Image,
      running: State === 'running',
      service: Labels?.['com.docker.compose.service'] ?? name,
      composeFiles: Labels?.['com.docker.compose.project.config_files']?.split(',') ?? [],
      ports: Ports ?? [],
    };
  });
}
