import { z } from 'zod';
import type { Connector } from '../../core/index.js';

export const otlp: Connector = {
  name: 'otlp',
  mode: 'push',
  description: 'OpenTelemetry logs, traces and metrics, over HTTP or gRPC. The first export creates this source.',
  config: z.strictObject({}),
};
