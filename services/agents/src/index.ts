import { Module } from '@nestjs/common';
import type { Service } from '#libs/platform';
import { RunsModule } from './runs/runs.module.js';
import { OnCallModule } from './on-call/on-call.module.js';

@Module({ imports: [RunsModule, OnCallModule] })
class AgentsModule {}

export const service: Service = { module: AgentsModule, usesDatabase: true };
