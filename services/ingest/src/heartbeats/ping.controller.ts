import { applyDecorators, Controller, Get, Post, Req } from '@nestjs/common';
import { ApiParam } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { type Ingested, ingestedSchema } from '#libs/contracts';
import { Access, Answers } from '#libs/platform';
import { Heartbeats, type Ping } from './heartbeats.js';

type PingRequest = FastifyRequest<{ Params: Ping; Body?: Buffer }>;

function TakesPings(summary: string, ...more: string[]): MethodDecorator {
  const params = ['key', 'entity', ...more].map((name) => ApiParam({ name, type: String }));
  return applyDecorators(Access('public', { rawBody: true }), Answers(ingestedSchema, summary, 202), ...params);
}

@Controller('ping/:key/:entity')
export class PingController {
  constructor(private readonly heartbeats: Heartbeats) {}

  @Get()
  @TakesPings('Record that a job ran')
  ping(@Req() { params, body, caller }: PingRequest): Promise<Ingested> {
    return this.heartbeats.receive(params, body, caller);
  }

  @Get(':status')
  @TakesPings('Record how a job ended', 'status')
  pingWithStatus(@Req() request: PingRequest): Promise<Ingested> {
    return this.ping(request);
  }

  @Post()
  @TakesPings('Record that a job ran, with its output')
  report(@Req() request: PingRequest): Promise<Ingested> {
    return this.ping(request);
  }

  @Post(':status')
  @TakesPings('Record how a job ended, with its output', 'status')
  reportWithStatus(@Req() request: PingRequest): Promise<Ingested> {
    return this.ping(request);
  }
}
