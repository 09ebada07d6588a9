import { Injectable } from '@nestjs/common';
import type { Caller, EvidenceScope } from '#libs/contracts';
import { projectFor } from '#libs/platform';
import { CatalogStore } from '#libs/store';

@Injectable()
export class Scopes {
  constructor(private readonly catalog: CatalogStore) {}

  /** What a request may see: a project key's own project, else what it asked for. */
  async of(caller: Caller, asked: { project?: string | null; sources?: string[] | null }): Promise<EvidenceScope> {
    const catalog = asked.project ? await this.catalog.fresh() : this.catalog.current;
    const project = projectFor(catalog, caller, asked.project);
    return { projects: project === undefined ? undefined : [project], sources: asked.sources };
  }
}
