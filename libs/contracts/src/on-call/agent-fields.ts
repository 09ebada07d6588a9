import { z } from 'zod';
import { durationSchema, httpUrlSchema, labelNameSchema, secret } from '../basics/index.js';
import { kafkaConnectionSchema, kafkaTopicSchema } from '../events/kafka.js';
import { slackChannelSchema, tokenSchema } from './notify.js';

const groupRuleSchema = z.strictObject({
  wait: durationSchema.default('30s').describe('How long a firing waits for others before its run starts.'),
  min: z.int().min(2).default(3).describe('How many entities make a storm.'),
  by: z.array(labelNameSchema).max(10).default([]).describe('Only entities that agree on these labels are grouped.'),
});
export type GroupRule = z.infer<typeof groupRuleSchema>;

const kafkaTargetSchema = kafkaConnectionSchema.extend({ topic: kafkaTopicSchema });
export type KafkaTarget = z.infer<typeof kafkaTargetSchema>;

/** The keys of an agent that say when a firing costs a run, and who hears of the result. */
export const agentOnCallFields = {
  repeat_after: durationSchema
    .default('1h')
    .describe('How long a firing that shows nothing new is attached to the last conclusion. 0s turns this off.'),
  group: groupRuleSchema.optional().describe('Gives entities that fire together one run and one finding.'),
  slack_channel: slackChannelSchema.optional().describe('Posts findings there with the bot token.'),
  slack_webhook: secret(httpUrlSchema).optional().describe('A Slack incoming webhook for findings.'),
  webhook_url: httpUrlSchema.optional().describe('Receives findings, approval requests and runs that did not finish.'),
  webhook_token: secret(tokenSchema).optional().describe('Sent as a bearer token, and the key of the signature.'),
  webhook_key_label: z.string().min(1).max(128).optional().describe('The label whose value is reported as `key`.'),
  kafka: kafkaTargetSchema.optional().describe('Publishes each finding to a Kafka topic.'),
};
