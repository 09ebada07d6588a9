import { useSyncExternalStore } from 'react';

export interface Stored {
  get: () => string | null;
  set: (value: string | null) => void;
  subscribe: (changed: () => void) => () => void;
}

/** A value in this browser's storage, which every open tab follows. */
export function stored(name: string): Stored {
  const key = `firstlook.${name}`;
  return {
    get: () => localStorage.getItem(key),
    set(value) {
      if (value === null) localStorage.removeItem(key);
      else localStorage.setItem(key, value);
      // The browser tells only the other tabs.
      dispatchEvent(new StorageEvent('storage', { key }));
    },
    subscribe(changed) {
      addEventListener('storage', changed);
      return () => removeEventListener('storage', changed);
    },
  };
}

export function useStored(value: Stored): string | null {
  return useSyncExternalStore(value.subscribe, value.get);
}
