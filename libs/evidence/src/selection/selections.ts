import { Injectable } from '@nestjs/common';
import { type EvidenceScope, Problem, type Selector } from '#libs/contracts';
import { CatalogStore, EntityNames } from '#libs/store';
import { type Visible, visibleIn } from './scope.js';
import { selectByLabels, selectEntity, type Selection } from './selection.js';

/** Turns what a caller asked for into the events that it means and may see. */
@Injectable()
export class Selections {
  constructor(
    private readonly catalog: CatalogStore,
    private readonly names: EntityNames,
  ) {}

  async visible(scope: EvidenceScope): Promise<Visible> {
    return visibleIn(await this.catalog.fresh(), scope);
  }

  async byLabels(scope: EvidenceScope, selector: Selector): Promise<Selection> {
    return selectByLabels(await this.visible(scope), await this.names.resolve(selector));
  }

  async entity(scope: EvidenceScope, selector: Selector): Promise<Selection> {
    return selectEntity(await this.visible(scope), await this.names.resolve(named(selector)));
  }
}

export function named(selector: Selector): Selector {
  if (Object.keys(selector).length > 0) return selector;
  throw new Problem(400, 'The selector needs at least one label, such as {"service": "checkout"}.');
}
