import type { ReactNode } from 'react';
import type { Tone } from './badge.js';

interface NoticeProps {
  tone?: Tone;
  title?: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = 'plain', title, action, children }: NoticeProps): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <div>
        {title && <strong>{title}</strong>}
        <div className="lines">{children}</div>
      </div>
      {action}
    </div>
  );
}

export function Warnings({ warnings }: { warnings: string[] }): ReactNode {
  return warnings.length > 0 && <Notice tone="warn">{warnings.join('\n')}</Notice>;
}

export function Empty({ title, action, children }: Omit<NoticeProps, 'tone'>): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {action}
    </div>
  );
}
