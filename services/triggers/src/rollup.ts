import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { durationMs, HOUR } from '#libs/contracts';
import { EvidenceRollup, ROLLUP_INTERVAL_MS } from '#libs/evidence';
import { Background, Config } from '#libs/platform';

/** The counts that briefs are read from. They follow committed events, as triggers do, so they are kept here. */
@Injectable()
export class Rollup implements OnApplicationBootstrap {
  constructor(
    private readonly background: Background,
    private readonly config: Config,
    private readonly rollup: EvidenceRollup,
  ) {}

  onApplicationBootstrap(): void {
    const { background, config, rollup } = this;
    background.everyAsOwner('evidence counts', ROLLUP_INTERVAL_MS, () => rollup.advance());
    background.everyAsOwner('evidence retention', HOUR, () => rollup.expire(durationMs(config.retention)));
  }
}
