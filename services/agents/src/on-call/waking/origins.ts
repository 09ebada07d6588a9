import { Injectable } from '@nestjs/common';
import type { Wake } from '#libs/store';

export interface Origin {
  key: string;
  why: string;
}

/** Picks the entity that a storm's run is briefed on. */
@Injectable()
export class Origins {
  of([first]: Wake[]): Promise<Origin> {
    return Promise.resolve({ key: first!.firing.key, why: `${first!.firing.key} fired first.` });
  }
}
