import { stored } from '../lib/stored.js';

export const token = stored('token');

/** A sign-in link carries the token, which must stay neither in the address nor in the back button's list. */
export function takeTokenFromAddress(): void {
  const address = new URL(location.href);
  const given = address.searchParams.get('token');
  if (given === null) return;
  address.searchParams.delete('token');
  history.replaceState(null, '', address);
  if (given.trim()) token.set(given.trim());
}
