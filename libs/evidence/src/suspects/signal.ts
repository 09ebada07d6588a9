/** One reason to suspect an entity. */
export interface Signal {
  entity: string;
  /** From 0 to about 1, at which it would be enough by itself. */
  weight: number;
  /** A sentence that a person can check against the event. */
  reason: string;
  eventId: number;
  /** When the trouble began, if this signal shows trouble in the entity itself. */
  onset?: Date;
}

/** `from` calls `to`, or names it in its errors. */
export interface Link {
  from: string;
  to: string;
}

/** Rises from 0 towards 1, and is a half at `half`. */
export function saturate(amount: number, half: number): number {
  return amount <= 0 ? 0 : amount / (amount + half);
}
