import { Injectable } from '@nestjs/common';
import { Evidence } from '#libs/evidence';
import { logFailure } from '#libs/platform';
import { CatalogStore, Database, type Wake, WakeStore } from '#libs/store';
import { distinctKeys } from '../storm-key.js';

export interface Origin {
  key: string;
  why: string;
}

/** Picks the entity that a storm's run is briefed on, whether or not it fired. */
@Injectable()
export class Origins {
  constructor(
    private readonly database: Database,
    private readonly catalog: CatalogStore,
    private readonly wakes: WakeStore,
    private readonly evidence: Evidence,
  ) {}

  async of(storm: string, wakes: Wake[]): Promise<Origin> {
    const { key, trigger } = wakes[0]!.firing;
    const top = await this.topSuspect(storm, wakes).catch((error: unknown) => logFailure({ trigger }, error));
    return top
      ? { key: top, why: `${top} is the top suspect.` }
      : { key, why: `None stands out, and ${key} was first.` };
  }

  private async topSuspect(storm: string, wakes: Wake[]): Promise<string | undefined> {
    const { firing, agent, projects } = wakes[0]!;
    const window = this.catalog.current.triggers.get(firing.trigger)?.emit.context_window ?? '15m';
    const affected = distinctKeys(wakes.map((wake) => wake.firing));
    const { items } = await this.evidence.suspects(
      { projects },
      { by: firing.key_label ?? 'key_value', window, affected },
    );
    const suspects = items.map(({ value }) => value);
    // `group.by` keeps storms apart, so a member of another is not the origin of this one.
    const elsewhere = await this.wakes.inOtherStorms(this.database, agent, storm, suspects);
    return suspects.find((key) => affected.includes(key) || !elsewhere.includes(key));
  }
}
