import { Controller, Get, Header } from '@nestjs/common';
import { ApiProduces } from '@nestjs/swagger';
import { collectDefaultMetrics, Gauge, register } from 'prom-client';
import { VERSION } from '../config/index.js';
import { Access } from '../http/access.js';

new Gauge({ name: 'tares_info', help: 'The running version.', labelNames: ['version'] }).set({ version: VERSION }, 1);
collectDefaultMetrics();

@Controller()
export class MetricsController {
  @Get('metrics')
  @Access('read', { metricsToken: true })
  @Header('content-type', register.contentType)
  @ApiProduces('text/plain')
  metrics(): Promise<string> {
    return register.metrics();
  }
}
