import type { z } from 'zod';
import { type Connector, connectors, isPolled, sourceConfigSchema } from '#libs/connectors';
import type { ConnectorInfo } from '#libs/contracts';
import { jsonSchemaOf } from '../catalog/schema/shape.js';

let described: Record<string, ConnectorInfo> | undefined;

export function describeConnectors(): Record<string, ConnectorInfo> {
  return (described ??= Object.fromEntries([...connectors].map(([name, connector]) => [name, describe(connector)])));
}

function describe(connector: Connector): ConnectorInfo {
  const schema = jsonSchemaOf(sourceConfigSchema(connector));
  const polled = isPolled(connector) ? connector : undefined;
  const properties = Object.entries(schema.properties ?? {}) as [string, z.core.JSONSchema.JSONSchema][];
  return {
    mode: connector.mode,
    description: connector.description,
    schema,
    fields: properties.map(([name, { type, writeOnly = false, description = '' }]) => ({
      name,
      type: typeof type === 'string' ? type : 'string',
      required: schema.required?.includes(name) ?? false,
      secret: writeOnly,
      help: description,
    })),
    discover: !!polled?.discover,
    on_demand: !!polled?.onDemand,
    poll: polled?.interval ?? null,
  };
}
