import { Module } from '@nestjs/common';
import type { Service } from '#libs/platform';

@Module({ imports: [] })
class TriggersModule {}

export const service: Service = { module: TriggersModule, usesDatabase: true };
