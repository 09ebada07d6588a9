import { Module } from '@nestjs/common';
import { EvidenceModule } from '#libs/evidence';
import { Clearings } from './clearing/clearings.js';
import { Courier } from './deliveries/courier.js';
import { KafkaPublisher } from './deliveries/kafka-publisher.js';
import { Sender } from './deliveries/sender.js';
import { Batches } from './dispatch/batches.js';
import { Dispatcher } from './dispatch/dispatcher.js';
import { FiringStages } from './dispatch/firing-stages.js';
import { RunNews } from './dispatch/run-news.js';
import { Housekeeping } from './housekeeping.js';
import { FollowUps } from './paging/follow-ups.js';
import { Pager } from './paging/pager.js';
import { Origins } from './waking/origins.js';
import { Placer } from './waking/placer.js';
import { Repeats } from './waking/repeats.js';
import { Storms } from './waking/storms.js';
import { Waker } from './waking/waker.js';

@Module({
  imports: [EvidenceModule],
  providers: [
    Batches,
    Clearings,
    Courier,
    Dispatcher,
    FiringStages,
    FollowUps,
    Housekeeping,
    KafkaPublisher,
    Origins,
    Pager,
    Placer,
    Repeats,
    RunNews,
    Sender,
    Storms,
    Waker,
  ],
})
export class OnCallModule {}
