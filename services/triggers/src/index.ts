import { Module } from '@nestjs/common';
import { EvidenceModule } from '#libs/evidence';
import type { Service } from '#libs/platform';
import { Ears } from './clocks/ears.js';
import { Housekeeping } from './clocks/housekeeping.js';
import { Schedules } from './clocks/schedules.js';
import { StaleSources } from './clocks/stale-sources.js';
import { Duties } from './duties.js';
import { Evaluator } from './evaluator.js';
import { CooldownLocks } from './firing/cooldown-locks.js';
import { Recorder } from './firing/recorder.js';
import { Rollup } from './rollup.js';

@Module({
  imports: [EvidenceModule],
  providers: [CooldownLocks, Duties, Ears, Evaluator, Housekeeping, Recorder, Rollup, Schedules, StaleSources],
})
class TriggersModule {}

export const service: Service = { module: TriggersModule, usesDatabase: true };
