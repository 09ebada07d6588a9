import { Module } from '@nestjs/common';
import { IntakeModule } from '../intake/intake.module.js';
import { Gate } from './gate.js';
import { IngestPresence } from './ingest-presence.js';
import { IngestController } from './ingest.controller.js';
import { Posts } from './posts.js';

@Module({
  imports: [IntakeModule],
  controllers: [IngestController],
  providers: [Gate, Posts, IngestPresence],
  exports: [Gate],
})
export class PushModule {}
