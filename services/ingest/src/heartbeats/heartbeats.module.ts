import { Module } from '@nestjs/common';
import { IntakeModule } from '../intake/intake.module.js';
import { PushModule } from '../push/push.module.js';
import { Heartbeats } from './heartbeats.js';
import { PingController } from './ping.controller.js';

@Module({ imports: [IntakeModule, PushModule], controllers: [PingController], providers: [Heartbeats] })
export class HeartbeatsModule {}
