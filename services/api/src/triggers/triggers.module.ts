import { Module } from '@nestjs/common';
import { FiringsController } from './firings.controller.js';
import { Firings } from './firings.js';

@Module({ controllers: [FiringsController], providers: [Firings] })
export class TriggersModule {}
