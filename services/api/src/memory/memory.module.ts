import { Module } from '@nestjs/common';
import { Memories } from './memories.js';
import { MemoryController } from './memory.controller.js';

@Module({ controllers: [MemoryController], providers: [Memories], exports: [Memories] })
export class MemoryModule {}
