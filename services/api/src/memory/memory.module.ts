import { Module } from '@nestjs/common';
import { Memories } from './memories.js';
import { MemoryController } from './memory.controller.js';
import { References } from './references.js';

@Module({ controllers: [MemoryController], providers: [Memories, References], exports: [Memories] })
export class MemoryModule {}
