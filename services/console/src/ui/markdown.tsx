import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Citations } from './citations.js';

const Heading = ({ children }: { children?: ReactNode }): ReactNode => <p className="heading">{children}</p>;

const COMPONENTS: Components = {
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
  p: ({ children }) => (
    <p>
      <Citations>{children}</Citations>
    </p>
  ),
  li: ({ children }) => (
    <li>
      <Citations>{children}</Citations>
    </li>
  ),
  img: ({ alt }) => <span className="muted">{`[image not loaded${alt ? `: ${alt}` : ''}]`}</span>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  // A log line can dictate a link to the model, so the reader sees where it leads.
  a({ href = '', children }) {
    if (!/^https?:\/\//i.test(href) || !URL.canParse(href)) return children;
    return (
      <a href={href} target="_blank" rel="noreferrer noopener">
        {children}
        {children !== href && ` (${new URL(href).host})`}
      </a>
    );
  },
};

/** A model's note. HTML in it is shown as text, and nothing in it is fetched. */
export function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="prose">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}
