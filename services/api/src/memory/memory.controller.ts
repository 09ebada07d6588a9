import { Body, Controller, Post } from '@nestjs/common';
import { type Caller, type Remember, type Remembered, rememberedSchema, rememberSchema } from '#libs/contracts';
import { Access, Answers, CallerOf } from '#libs/platform';
import { Memories } from './memories.js';

@Controller()
export class MemoryController {
  constructor(private readonly memories: Memories) {}

  @Post('remember')
  @Access('ingest', { projectKeys: true })
  @Answers(rememberedSchema, "Put a memory on an entity's timeline, where it never expires", 202)
  remember(@Body({ schema: rememberSchema }) memory: Remember, @CallerOf() caller: Caller): Promise<Remembered> {
    return this.memories.remember(memory, caller);
  }
}
