import { Module } from '@nestjs/common';
import type { Service } from '#libs/platform';

@Module({ imports: [] })
class GatewayModule {}

export const service: Service = { module: GatewayModule, usesDatabase: false };
