import type { BriefEvent } from '#libs/contracts';

/** One way to explain a brief. */
export interface Lead {
  headline: string;
  cause: string;
  step: string;
  ids: number[];
  since?: Date;
  change?: BriefEvent;
}

/** A step leaves the rest of its field to what helped before, and to the runbook. */
export const STEP = 150;
