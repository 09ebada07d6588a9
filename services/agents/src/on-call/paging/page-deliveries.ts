import type { Destination, Notice } from '#libs/contracts';
import type { NewDelivery, PageRow } from '#libs/store';
import { ATTEMPTS } from '../deliveries/retries.js';

export function pageDeliveries(
  { id, project, trigger, key }: PageRow,
  destinations: Destination[],
  notice: Notice,
  more: Partial<NewDelivery> = {},
): NewDelivery[] {
  const about = { page_id: id, project, trigger, key, max_attempts: ATTEMPTS.patient };
  return destinations.map((destination) => ({ ...about, ...more, destination, notice }));
}
