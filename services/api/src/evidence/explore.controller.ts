import { Body, Controller, Get, Param, Post, Query } from '@nestjs/common';
import {
  type Caller,
  type Entities,
  type EntitiesQuery,
  entitiesQuerySchema,
  entitiesSchema,
  type EventDetail,
  eventDetailSchema,
  eventIdSchema,
  type EventQuery,
  eventQuerySchema,
  type ExploreRequest,
  exploreRequestSchema,
  type Histogram,
  type HistogramRequest,
  histogramRequestSchema,
  histogramSchema,
  type Patterns,
  patternsSchema,
  type Series,
  type SeriesRequest,
  seriesRequestSchema,
  seriesSchema,
  type TimelinePage,
  type TimelinePageRequest,
  timelinePageSchema,
  timelineRequestSchema,
} from '#libs/contracts';
import { Charts, EntityDirectory, EventBrowser } from '#libs/evidence';
import { Access, Answers, CallerOf } from '#libs/platform';
import { Scopes } from './scopes.js';

@Controller('api')
export class ExploreController {
  constructor(
    private readonly directory: EntityDirectory,
    private readonly browser: EventBrowser,
    private readonly charts: Charts,
    private readonly scopes: Scopes,
  ) {}

  @Get('entities')
  @Access('read')
  @Answers(entitiesSchema, 'The entities that were seen last')
  async entities(
    @CallerOf() caller: Caller,
    @Query({ schema: entitiesQuerySchema }) query: EntitiesQuery,
  ): Promise<Entities> {
    return this.directory.list(await this.scopes.of(caller, query), query);
  }

  @Get('events/:id')
  @Access('read', { projectKeys: true })
  @Answers(eventDetailSchema, 'One event with its payload. One that a finding cites never expires')
  async event(
    @CallerOf() caller: Caller,
    @Param('id', { schema: eventIdSchema }) id: number,
    @Query({ schema: eventQuerySchema }) query: EventQuery,
  ): Promise<EventDetail> {
    return this.browser.event(await this.scopes.of(caller, query), id);
  }

  @Post('explore/timeline')
  @Access('read')
  @Answers(timelinePageSchema, "A page of an entity's events, findings and memories")
  async timeline(
    @CallerOf() caller: Caller,
    @Body({ schema: timelineRequestSchema }) body: TimelinePageRequest,
  ): Promise<TimelinePage> {
    return this.browser.timeline(await this.scopes.of(caller, body), body);
  }

  @Post('explore/patterns')
  @Access('read')
  @Answers(patternsSchema, "An entity's log patterns, against the range before")
  async patterns(
    @CallerOf() caller: Caller,
    @Body({ schema: exploreRequestSchema }) body: ExploreRequest,
  ): Promise<Patterns> {
    return this.browser.patterns(await this.scopes.of(caller, body), body);
  }

  @Post('explore/histogram')
  @Access('read')
  @Answers(histogramSchema, "An entity's events and errors over time")
  async histogram(
    @CallerOf() caller: Caller,
    @Body({ schema: histogramRequestSchema }) body: HistogramRequest,
  ): Promise<Histogram> {
    return this.charts.histogram(await this.scopes.of(caller, body), body);
  }

  @Post('explore/series')
  @Access('read')
  @Answers(seriesSchema, "One of an entity's numbers over time")
  async series(
    @CallerOf() caller: Caller,
    @Body({ schema: seriesRequestSchema }) body: SeriesRequest,
  ): Promise<Series> {
    return this.charts.series(await this.scopes.of(caller, body), body);
  }
}
