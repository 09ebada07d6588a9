import { Module } from '@nestjs/common';
import { Briefs } from './brief/briefs.js';
import { Evidence } from './evidence.js';
import { AgentRead } from './read/agent-read.js';
import { Timeline } from './read/timeline.js';
import { Selections } from './selection/selections.js';
import { Stats } from './stats/stats.js';

@Module({ providers: [AgentRead, Briefs, Evidence, Selections, Stats, Timeline], exports: [Evidence] })
export class EvidenceModule {}
