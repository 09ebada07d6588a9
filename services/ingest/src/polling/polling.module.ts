import { Module } from '@nestjs/common';
import { IntakeModule } from '../intake/intake.module.js';
import { DemandServer } from './demand-server.js';
import { Poller } from './poller.js';
import { Supervisor } from './supervisor.js';

@Module({ imports: [IntakeModule], providers: [DemandServer, Poller, Supervisor] })
export class PollingModule {}
