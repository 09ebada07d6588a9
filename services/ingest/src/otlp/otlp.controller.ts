import { applyDecorators, Controller, Post, Req, Res } from '@nestjs/common';
import { ApiBody, ApiParam } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { OTLP_SIGNALS, type OtlpSignal } from '#libs/connectors';
import { Problem } from '#libs/contracts';
import { Access, Answers } from '#libs/platform';
import { OtlpExports } from './otlp-exports.js';

type ExportRequest = FastifyRequest<{ Body?: Buffer; Params: { signal: OtlpSignal; key?: string } }>;

function TakesExports(summary: string): MethodDecorator {
  return applyDecorators(
    Access('public', { rawBody: true }),
    ApiParam({ name: 'signal', enum: [...OTLP_SIGNALS] }),
    ApiBody({ description: 'An OTLP export request, as JSON or protobuf.', schema: {} }),
    Answers(z.object({}), summary),
  );
}

@Controller()
export class OtlpController {
  constructor(private readonly exports: OtlpExports) {}

  @Post('v1/:signal')
  @TakesExports('Store OpenTelemetry logs, traces or metrics, with a token that has the ingest scope')
  async export(@Req() request: ExportRequest, @Res({ passthrough: true }) reply: FastifyReply): Promise<object> {
    const { params, headers, caller, body = Buffer.alloc(0) } = request;
    if (!OTLP_SIGNALS.includes(params.signal))
      throw new Problem(404, 'OTLP goes to /v1/logs, /v1/traces or /v1/metrics.');
    const encoding = /protobuf/i.test(headers['content-type'] ?? '') ? 'protobuf' : 'json';
    await this.exports.receive({ ...params, encoding, body, headers, caller });
    if (encoding === 'json') return {};
    // A response with nothing to report has no bytes in protobuf.
    reply.type('application/x-protobuf');
    return Buffer.alloc(0);
  }

  @Post('ingest/:key/v1/:signal')
  @ApiParam({ name: 'key', type: String })
  @TakesExports('Store OpenTelemetry logs, traces or metrics in the source with this ingest key')
  exportByKey(@Req() request: ExportRequest, @Res({ passthrough: true }) reply: FastifyReply): Promise<object> {
    return this.export(request, reply);
  }
}
