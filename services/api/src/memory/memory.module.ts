import { Module } from '@nestjs/common';
import { Memories } from './memories.js';
import { MemoryController } from './memory.controller.js';
import { References } from './references.js';
import { StorageUsageController } from './usage.controller.js';

@Module({ controllers: [MemoryController, StorageUsageController], providers: [Memories, References] })
export class MemoryModule {}
