import { Module } from '@nestjs/common';
import { IntakeModule } from '../intake/intake.module.js';
import { PushModule } from '../push/push.module.js';
import { GrpcReceiver } from './grpc-receiver.js';
import { OtlpExports } from './otlp-exports.js';
import { OtlpController } from './otlp.controller.js';

@Module({ imports: [IntakeModule, PushModule], controllers: [OtlpController], providers: [OtlpExports, GrpcReceiver] })
export class OtlpModule {}
