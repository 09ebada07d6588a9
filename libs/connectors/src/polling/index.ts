import type { Connector } from '../core/connector.js';

export const pollingConnectors: Connector[] = [];
