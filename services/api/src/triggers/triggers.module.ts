import { Module } from '@nestjs/common';
import { FiringsController } from './firings.controller.js';
import { Firings } from './firings.js';
import { InspectionController } from './inspection.controller.js';
import { Inspector } from './inspector.js';
import { MutesController } from './mutes.controller.js';
import { Mutes } from './mutes.js';

@Module({
  controllers: [FiringsController, InspectionController, MutesController],
  providers: [Firings, Inspector, Mutes],
})
export class TriggersModule {}
