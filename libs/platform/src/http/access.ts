import { applyDecorators, createParamDecorator, type ExecutionContext, HttpCode } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { ApiExtension, ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { Caller, Scope } from '#libs/contracts';

export interface RouteRules {
  /** `public` lets anyone in, and still identifies a caller who sends a valid token. */
  scope?: Scope | 'public';
  /** The handler confines a project key to its project, so such keys may call it. */
  projectKeys?: boolean;
  /** `FIRSTLOOK_METRICS_TOKEN` is enough. */
  metricsToken?: boolean;
  /** The body arrives as a decompressed `Buffer`, not parsed. */
  rawBody?: boolean;
}

declare module 'fastify' {
  interface FastifyContextConfig {
    rules?: RouteRules;
  }
  interface FastifyRequest {
    caller?: Caller;
  }
}

/** Who may call a route. Without it, a GET needs `read`, anything else `admin`, and project keys are refused. */
export function Access(scope: Scope | 'public', more: Omit<RouteRules, 'scope'> = {}): MethodDecorator {
  const projectKeys = more.projectKeys ?? false;
  return applyDecorators(RouteConfig({ rules: { scope, ...more } }), ApiExtension('x-access', { scope, projectKeys }));
}

/** A route's success status, and its entry in the OpenAPI document. The schema documents; it does not filter. */
export function Answers(schema: z.ZodType, summary: string, status: number = 200): MethodDecorator {
  return applyDecorators(
    HttpCode(status),
    ApiOperation({ summary }),
    ApiResponse({ status, description: summary, standardSchema: schema }),
  );
}

export const CallerOf: () => ParameterDecorator = createParamDecorator(
  (_: unknown, context: ExecutionContext): Caller | undefined =>
    context.switchToHttp().getRequest<FastifyRequest>().caller,
);
