import { Module } from '@nestjs/common';
import { SourceContents } from './source-contents.js';
import { SourceTrials } from './source-trials.js';
import { SourcesController } from './sources.controller.js';

@Module({ controllers: [SourcesController], providers: [SourceContents, SourceTrials] })
export class SourcesModule {}
