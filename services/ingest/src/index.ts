import { Module } from '@nestjs/common';
import type { Service } from '#libs/platform';
import { PollingModule } from './polling/polling.module.js';
import { PushModule } from './push/push.module.js';
import { countRefusals } from './push/refusals.js';

@Module({ imports: [PushModule, PollingModule] })
class IngestModule {}

export const service: Service = { module: IngestModule, usesDatabase: true, prepare: countRefusals };
