import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from './toasts.js';

export async function copy(text: string): Promise<void> {
  // Browsers give the clipboard only to pages on https or localhost.
  if (!isSecureContext) return void prompt('Copy this:', text);
  await navigator.clipboard.writeText(text).then(
    () => toast('Copied.'),
    () => toast('The browser refused the clipboard. Select the text and copy it.', true),
  );
}

/** Text as it is. Anything else is shown as JSON. */
export function Code({ value, copyLabel }: { value: unknown; copyLabel?: string }): ReactNode {
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2);
  return (
    <div className="code">
      <pre tabIndex={0}>{text}</pre>
      {copyLabel && (
        <button
          type="button"
          className="button icon"
          aria-label={copyLabel}
          title={copyLabel}
          onClick={() => void copy(text)}
        >
          <Copy />
        </button>
      )}
    </div>
  );
}
