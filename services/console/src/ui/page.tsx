import { ChevronLeft } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { Link } from 'react-router';
import { Loaded, type Query } from './loaded.js';

interface PageProps {
  title: string;
  back?: readonly [to: string, label: string];
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, back, lead, actions, children }: PageProps): ReactNode {
  return (
    <div className="page">
      <title>{`${title} · Firstlook`}</title>
      <div className="page-head">
        <div>
          {back && (
            <Link className="back" to={back[0]} aria-label={`Back to ${back[1]}`}>
              <ChevronLeft />
              {back[1]}
            </Link>
          )}
          <h1>{title}</h1>
          {lead && <div className="meta lead">{lead}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Section({ title, about, actions, className = '', children }: SectionProps): ReactNode {
  const id = useId();
  return (
    <section className={`section ${className}`} aria-labelledby={id}>
      <div className="section-head">
        <div>
          <h2 id={id}>{title}</h2>
          {about && <p className="muted small">{about}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

interface LoadedPageProps<Data> extends Required<Pick<PageProps, 'title' | 'back'>> {
  query: Query<Data>;
  children: (data: Data) => ReactNode;
}

/** For a page that takes its title from its data: a failure gets this title, and the way back. */
export function LoadedPage<Data>({ query, children, ...page }: LoadedPageProps<Data>): ReactNode {
  const loaded = <Loaded query={query}>{children}</Loaded>;
  return query.data === undefined && query.error ? <Page {...page}>{loaded}</Page> : loaded;
}
