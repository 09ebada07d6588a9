import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { durationMs, HOUR } from '#libs/contracts';
import { Background, Config } from '#libs/platform';
import { Database, pruneOnCall } from '#libs/store';

@Injectable()
export class Housekeeping implements OnApplicationBootstrap {
  constructor(
    private readonly database: Database,
    private readonly background: Background,
    private readonly config: Config,
  ) {}

  onApplicationBootstrap(): void {
    this.background.everyAsOwner('prune on-call', HOUR, () =>
      pruneOnCall(this.database, new Date(Date.now() - durationMs(this.config.retention))),
    );
  }
}
