import { Injectable } from '@nestjs/common';
import type { Brief, EvidenceScope, ReadResult, ReadTool, Shown, StatsResult, StatsTool } from '#libs/contracts';
import { Briefs } from './brief/briefs.js';
import type { BriefSubject } from './brief/subject.js';
import { AgentRead } from './read/agent-read.js';
import { Timeline, type TimelineRequest } from './read/timeline.js';
import { Stats, type StatsQuestion } from './stats/stats.js';

/** Every question that can be asked of the stored events. A wrong scope or selector throws a `Problem`. */
@Injectable()
export class Evidence {
  constructor(
    private readonly timeline: Timeline,
    private readonly agentRead: AgentRead,
    private readonly counts: Stats,
    private readonly briefs: Briefs,
  ) {}

  read(scope: EvidenceScope, request: TimelineRequest): Promise<ReadResult> {
    return this.timeline.read(scope, request);
  }

  stats(scope: EvidenceScope, question: StatsQuestion): Promise<StatsResult> {
    return this.counts.count(scope, question);
  }

  brief(scope: EvidenceScope, subject: BriefSubject): Promise<Brief> {
    return this.briefs.write(scope, subject);
  }

  /** The built-in agent's `read`. */
  readTool(projects: readonly string[], { sources, ...request }: ReadTool): Promise<Shown> {
    return this.agentRead.read({ projects, sources }, request);
  }

  /** The built-in agent's `stats`. */
  async statsTool(projects: readonly string[], { sources, ...question }: StatsTool): Promise<Shown> {
    return { text: (await this.stats({ projects, sources }, question)).stats, ids: [] };
  }
}
