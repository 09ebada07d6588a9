import { Module } from '@nestjs/common';
import type { Service } from '#libs/platform';
import { PushModule } from './push/push.module.js';
import { PollingModule } from './polling/polling.module.js';

@Module({ imports: [PushModule, PollingModule] })
class IngestModule {}

export const service: Service = { module: IngestModule, usesDatabase: true };
