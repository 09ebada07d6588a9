import type { Connector } from './core/connector.js';
import { pollingConnectors } from './polling/index.js';

export * from './core/connector.js';
export * from './polling/index.js';

export const connectors: ReadonlyMap<string, Connector> = new Map(
  [...pollingConnectors].map((connector) => [connector.name, connector]),
);
