import { Controller, Get, Param, Post, Req, Res } from '@nestjs/common';
import { ApiBody } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { type Ingested, ingestedSchema, type Ok, okSchema } from '#libs/contracts';
import { Access, Answers } from '#libs/platform';
import { Posts } from './posts.js';

@Controller('ingest/:key')
export class IngestController {
  constructor(private readonly posts: Posts) {}

  @Post()
  @Access('public', { rawBody: true })
  @ApiBody({ description: 'JSON, JSON Lines or lines of text.', schema: {} })
  @Answers(ingestedSchema, 'Store events in a source, named by its ingest key or, with a token, by its name', 202)
  ingest(
    @Param('key') key: string,
    @Req() request: FastifyRequest<{ Body?: Buffer }>,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<Ingested> {
    echoVerification(request, reply);
    return this.posts.receive(key, request.body ?? Buffer.alloc(0), request.headers, request.caller);
  }

  @Get()
  @Access('public')
  @Answers(okSchema, 'Answer a sender that checks its URL before it posts')
  probe(
    @Param('key') _key: string,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Ok {
    echoVerification(request, reply);
    return { ok: true };
  }
}

/** Vercel adds a drain only if its header comes back. */
function echoVerification(request: FastifyRequest, reply: FastifyReply): void {
  const token = request.headers['x-vercel-verify'];
  if (token) reply.header('x-vercel-verify', token);
}
