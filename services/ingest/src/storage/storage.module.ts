import { Module } from '@nestjs/common';
import { Retention } from './retention.js';
import { StorageWatch } from './storage-watch.js';

@Module({ providers: [Retention, StorageWatch], exports: [StorageWatch] })
export class StorageModule {}
