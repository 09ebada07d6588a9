import { Children, createContext, type ReactNode, use } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { EventLink } from './links.js';

const CitedEvents = createContext<number[]>([]);

/** Makes a link of each `#123` that names a cited event. */
function Citations({ children }: { children: ReactNode }): ReactNode {
  const cited = use(CitedEvents);
  return Children.map(children, (child) =>
    typeof child === 'string'
      ? child.split(/(#\d+)/).map((part, index) => {
          const id = Number(part.slice(1));
          return index % 2 === 1 && cited.includes(id) ? <EventLink key={index} id={id} /> : part;
        })
      : child,
  );
}

const Heading = ({ children }: { children?: ReactNode }): ReactNode => <p className="heading">{children}</p>;

const COMPONENTS: Components = {
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
  p: ({ children }) => <p><Citations>{children}</Citations></p>,
  li: ({ children }) => <li><Citations>{children}</Citations></li>,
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
export function Markdown({ text, cited = [] }: { text: string; cited?: number[] }): ReactNode {
  return (
    <div className="prose">
      <CitedEvents value={cited}><ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
        {text}
      </ReactMarkdown></CitedEvents>
    </div>
  );
}
