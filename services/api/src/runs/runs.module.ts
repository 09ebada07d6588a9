import { Module } from '@nestjs/common';
import { CatalogModule } from '../catalog/catalog.module.js';
import { ApprovalsController } from './approvals.controller.js';
import { Approvals } from './approvals.js';
import { ProvidersController } from './providers.controller.js';
import { Providers } from './providers.js';
import { RunControls } from './run-controls.js';
import { RunViews } from './run-views.js';
import { RunsController } from './runs.controller.js';
import { ServerTestController } from './server-test.controller.js';
import { ServerTest } from './server-test.js';

@Module({
  imports: [CatalogModule],
  controllers: [ApprovalsController, ProvidersController, RunsController, ServerTestController],
  providers: [Approvals, Providers, RunControls, RunViews, ServerTest],
})
export class RunsModule {}
