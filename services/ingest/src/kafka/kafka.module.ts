import { Module } from '@nestjs/common';
import { IntakeModule } from '../intake/intake.module.js';
import { KafkaReader } from './kafka-reader.js';
import { KafkaSources } from './kafka-sources.js';

@Module({ imports: [IntakeModule], providers: [KafkaReader, KafkaSources] })
export class KafkaModule {}
