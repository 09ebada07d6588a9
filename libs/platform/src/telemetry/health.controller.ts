import { Controller, Get } from '@nestjs/common';
import { type HealthReport, healthReportSchema, type Ok, okSchema, Problem } from '#libs/contracts';
import { Access, Answers } from '../http/access.js';
import { Health } from './health.js';

@Controller('health')
export class HealthController {
  constructor(private readonly health: Health) {}

  @Get()
  @Access('public')
  @Answers(healthReportSchema, 'The state of this instance')
  report(): Promise<HealthReport> {
    return this.health.report();
  }

  @Get('live')
  @Access('public')
  @Answers(okSchema, 'Liveness: the process answers')
  live(): Ok {
    return { ok: true };
  }

  @Get('ready')
  @Access('public')
  @Answers(okSchema, 'Readiness: 503 while draining or without the database')
  async ready(): Promise<Ok> {
    if (this.health.draining) throw new Problem(503, 'This process is shutting down.');
    const { status, detail = 'Not ready.' } = await this.health.report();
    if (status === 'down') throw new Problem(503, detail);
    return { ok: true };
  }
}
