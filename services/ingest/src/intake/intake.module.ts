import { Module } from '@nestjs/common';
import { StorageModule } from '../storage/storage.module.js';
import { GroupWriter } from './group-writer.js';
import { Intake } from './intake.js';

@Module({ imports: [StorageModule], providers: [GroupWriter, Intake], exports: [Intake] })
export class IntakeModule {}
