import { Module } from '@nestjs/common';
import { KeysController } from './keys.controller.js';
import { Keys } from './keys.js';

@Module({ controllers: [KeysController], providers: [Keys] })
export class AccessModule {}
