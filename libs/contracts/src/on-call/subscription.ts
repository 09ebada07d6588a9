import { z } from 'zod';
import { httpUrlSchema, timeSchema } from '../basics/index.js';

export const SLACK_CHANNEL_URL = /^slack:\/\/channel\/([A-Z][A-Z0-9]{4,30})$/;

const subscriberUrlSchema = z
  .string()
  .trim()
  .refine(
    (url) => SLACK_CHANNEL_URL.test(url) || httpUrlSchema.safeParse(url).success,
    'must be an http or https URL, or slack://channel/<id>',
  );

export const subscribeSchema = z.object({ trigger: z.string(), url: subscriberUrlSchema });
export type Subscribe = z.infer<typeof subscribeSchema>;

export const joinProjectSchema = subscribeSchema.omit({ trigger: true });
export type JoinProject = z.infer<typeof joinProjectSchema>;

export const unsubscribeSchema = z.object({ subscription_id: z.string() });
export type Unsubscribe = z.infer<typeof unsubscribeSchema>;

export const subscribedSchema = z.object({
  subscription_id: z.string(),
  project: z.string().optional().describe("The project's id."),
  existing: z.literal(true).optional(),
});
export type Subscribed = z.infer<typeof subscribedSchema>;

export const subscriptionSchema = z
  .object({
    subscription_id: z.string(),
    trigger: z.string().nullable(),
    project: z.string().nullable(),
    url: z.string().describe('Only its origin, unless the caller made it or is an admin.'),
    created_by: z.string(),
    created_at: timeSchema,
  })
  .meta({ id: 'Subscription' });
export type SubscriptionView = z.infer<typeof subscriptionSchema>;

export const subscribersSchema = z.object({
  agents: z.array(
    z.object({
      name: z.string(),
      kind: z.enum(['builtin', 'connected', 'slack']),
      triggers: z.array(z.string()),
      projects: z.array(z.string()).describe('The projects whose every trigger it hears.'),
      subscriptions: z.array(subscriptionSchema),
    }),
  ),
});
export type Subscribers = z.infer<typeof subscribersSchema>;
