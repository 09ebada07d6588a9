import { Module } from '@nestjs/common';
import { ChangesController } from './changes/changes.controller.js';
import { Changes } from './changes/changes.js';
import { DeliveriesController } from './deliveries/deliveries.controller.js';
import { DeliveryLog } from './deliveries/delivery-log.js';
import { ExternalFindings } from './findings/external-findings.js';
import { FindingViews } from './findings/finding-views.js';
import { FindingsController } from './findings/findings.controller.js';
import { Responses } from './findings/responses.js';
import { SubscriptionsController } from './subscriptions/subscriptions.controller.js';
import { SubscriberList } from './subscriptions/subscriber-list.js';
import { Subscriptions } from './subscriptions/subscriptions.js';

@Module({
  controllers: [ChangesController, DeliveriesController, FindingsController, SubscriptionsController],
  providers: [SubscriberList, Changes, DeliveryLog, ExternalFindings, FindingViews, Responses, Subscriptions],
})
export class OnCallModule {}
