import { z } from 'zod';
import type { Connector } from '../core/index.js';

export const finding: Connector = {
  name: 'finding',
  mode: 'internal',
  description: "What agents concluded, on each entity's timeline. The first finding creates this source.",
  config: z.strictObject({}),
};
