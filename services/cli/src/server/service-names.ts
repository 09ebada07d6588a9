export const SERVICE_NAMES = ['ingest', 'triggers', 'agents', 'api', 'mcp-gateway'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];
