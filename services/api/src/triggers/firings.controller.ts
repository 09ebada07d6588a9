import { Controller, Get, Param, Query } from '@nestjs/common';
import {
  type Caller,
  firingSchema,
  type FiringView,
  type FiringQuery,
  firingQuerySchema,
  type Page,
  pageOf,
} from '#libs/contracts';
import { Access, Answers, CallerOf } from '#libs/platform';
import { Firings } from './firings.js';

@Controller('api/firings')
export class FiringsController {
  constructor(private readonly firings: Firings) {}

  @Get()
  @Access('read', { projectKeys: true })
  @Answers(pageOf(firingSchema), 'Firings, newest first')
  list(
    @Query({ schema: firingQuerySchema }) query: FiringQuery,
    @CallerOf() caller: Caller,
  ): Promise<Page<FiringView>> {
    return this.firings.list(query, caller);
  }

  @Get(':id')
  @Access('read', { projectKeys: true })
  @Answers(firingSchema, 'One firing')
  get(@Param('id') id: string, @CallerOf() caller: Caller): Promise<FiringView> {
    return this.firings.get(id, caller);
  }
}
