import { X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';

interface Toast {
  text: string;
  failed: boolean;
}

const SHOWN_MS = 5000;
const toasts = new EventTarget();

/** Says how an action went. A failure stays until it is dismissed. */
export function toast(text: string, failed: boolean = false): void {
  toasts.dispatchEvent(new CustomEvent<Toast>('toast', { detail: { text, failed } }));
}

export function Toasts(): ReactNode {
  const [shown, show] = useState<Toast>();
  useEffect(() => {
    const listener = (event: Event): void => show((event as CustomEvent<Toast>).detail);
    toasts.addEventListener('toast', listener);
    return () => toasts.removeEventListener('toast', listener);
  }, []);
  useEffect(() => {
    if (!shown || shown.failed) return;
    const timer = setTimeout(() => show(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div className="toasts" role="status">
      {shown && (
        <div className={`toast ${shown.failed ? 'bad' : ''}`}>
          <span className="lines">{shown.text}</span>
          <button type="button" className="button icon" aria-label="Dismiss" onClick={() => show(undefined)}>
            <X />
          </button>
        </div>
      )}
    </div>
  );
}
